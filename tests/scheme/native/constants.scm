;;; Arithmetic on constants past the fixnums, and values passed to a known consumer, when hot.
(import (scheme base) (scheme write) (only (mscheme) arithmetic-shift))
(define (show x) (write x) (newline))
(define (hot f x)
  (do ((i 0 (+ i 1))) ((= i 2000) (f x)) (f 5)))

(show (hot (lambda (x)
             (list (- (expt 2 60) 1) (- (expt 2 60)) (- (expt 2 63)) (- (expt 2 64) 1) (+ (expt 2 64) x)
                   (* (expt 2 63) (expt 2 63)) (* (expt 2 64) (expt 2 64)) (- (expt 2 126) (expt 2 125))
                   (- (arithmetic-shift 1 64) (expt 2 64)) (arithmetic-shift (expt 2 64) -62) (- 1 (expt 3 50))))
           1))
(show (map (lambda (x) (hot (lambda (x) (<= (- (expt 2 63)) x (- (expt 2 63) 1))) x))
           '(0 9223372036854775807 9223372036854775808 -9223372036854775809)))

;; The constant is in hand when the other operand sends the code back to the interpreter.
(show (hot (lambda (x) (let ((mask (- (expt 2 100) 1))) (list (+ x 1) mask (exact-integer? mask)))) 1.5))

;; Whether it is one object each time does not depend on the code's being hot.
(define (limit x) (expt 2 70))
(define is-one-when-cold (eq? (limit 0) (limit 0)))
(show (eq? is-one-when-cold (eq? (hot limit 0) (limit 0))))

(define (some n) (case n ((5) (values 1 2 3)) ((2) (values 1 2)) (else n)))
(define (total n) (call-with-values (lambda () (some n)) (lambda (a b c) (+ a b c))))
(show (map (lambda (n) (guard (e (#t 'refused)) (hot total n))) '(5 2 7)))
