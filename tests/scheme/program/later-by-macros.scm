;; The program's own macros may make the definitions that hide built-in syntax.
(define (f) (list (syntax 2) (match 1 2) (time 3) (trace 4) (cut 5 6)))
(define (g x) (receive (a . b) (values x x) (cons a b)))
(define-syntax def (syntax-rules () ((_ name value) (define name value))))
(define-syntax def-all (syntax-rules () ((_ (name value) ...) (begin (def name value) ...))))
(define-macro (defun name parameters . body) `(define (,name ,@parameters) ,@body))
(def syntax list)
(def-all (other 1) (match +))
(defun time (x) (* x x))
(def-all (trace -) (cut *))
;; A use that defines nothing hides nothing.
(define-syntax show (syntax-rules () ((_ form) (begin (write form) (newline)))))
(show (receive all (values (f) (g 1)) all))
