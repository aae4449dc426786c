;; stress: 200
;;; Division of a bignum of a few limbs by a fixnum, with each sign and where a carry ripples.
(import (rnrs) (rnrs r5rs) (support show))

(define (with-negatives numbers) (append numbers (map - numbers)))
(define dividends
  (with-negatives (list (expt 2 128) (- (expt 2 129) 1) (expt 7 60) (- (expt 2 1024) 1) (expt 2 1024))))
(define divisors (with-negatives (list 1 2 7 10 (- (expt 2 60) 1) (expt 2 60) (expt 2 64))))

(define (is-right? x y)
  (define (fits? q r) (and (= x (+ (* q y) r)) (< (abs r) (abs y))))
  (let ((r (remainder x y)) (m (modulo x y)))
    (and (fits? (div x y) (mod x y)) (>= (mod x y) 0)
         (fits? (quotient x y) r) (>= (* r x) 0)
         (fits? (floor (/ x y)) m) (>= (* m y) 0))))

(show wrong (map (lambda (x) (remp (lambda (y) (is-right? x y)) divisors)) dividends))
(show carry (div (- 1 (expt 2 129)) 2) (mod (- 1 (expt 2 129)) 2) (modulo (expt 7 60) -10))
(show zero (div (expt 7 60) 0) (mod (expt 7 60) 0) (quotient (expt 7 60) 0))
