;; Looking ahead has no effects, and follows only what the run will do.
(define (f x) (list (match x ((a b) a)) (receive (a) x a) ((cut list 1 <>) 2) (time 3) (trace 4) (syntax 5)))

(cond-expand (no-such-feature (define (match x) x)) (else))

;; A name means its latest definition.
(define-syntax def (syntax-rules () ((_ name value) (define name value))))
(def time -)
(define-syntax def (syntax-rules () ((_ name value) 'name)))
(def receive 1)
(define-syntax let-be (syntax-rules () ((_ (name . parameters) value) (define (name . parameters) value))))
(define (let-be a b) b)
(let-be (cut list 1) 2)

;; The code of a macro runs once, as far as anyone can tell.
(define-macro (loud form) (display "expanding\n") form)
(loud (match 1 (x x)))
(define-macro (defun . operands)
  (match operands
    ((name parameters . body) `(define (,name ,@parameters) ,@body))
    (_ (display "malformed\n"))))
(defun trace (x) (* x x))

;; The program's macro may have the name of one of the system's.
(define-syntax and-let* (syntax-rules () ((_ name value) (define name value))))
(and-let* syntax list)

(write (f '(1 2)))
(newline)
