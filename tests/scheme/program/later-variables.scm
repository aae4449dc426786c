;; Any variable may be defined below its use under the name of a macro that R7RS does not have.
(define (tick!) (set! time (+ time 1)) time)
(define (f x) (list (trace x) (receive x) cut))
(define (later x) (delay x))
;; Code that runs at once can only mean the macro.
(define pair (let ((x 1)) (receive (a b) (values x 2) (cons a b))))
(define time 0)
(define trace (let ((step 10)) (lambda (m) (+ m step))))
(define-values (receive cut) (values - 'deck))
(define delay 5)
(write (list (tick!) (f 1) (force (later 2)) delay pair))
(newline)
