;; stress: 1000
;; Primitives that native code does in line, at the edges of what it handles. Each is first made hot
;; with a plain operand. The expected output is Chez Scheme's, except that `round` keeps the sign of
;; a zero, as IEEE 754 has it.

(import (scheme base) (scheme inexact) (scheme write) (srfi 151))

(define largest 1152921504606846975)
(define integers
  (list 0 1 -1 7 -8 largest (- largest) (- -1 largest) (+ largest 1) 9007199254740993))
(define flonums '(0. -0. .5 -.5 1.5 2.5 -2.5 3. 4503599627370497. 1e18 -1e18 2e18 1e30))
(define others (list 1/2 "s" #f #t '() '(1 2) '(1 . 2)))

(define (outcome thunk)
  (let ((result (guard (failure (#t 'error)) (thunk))))
    (cond ((not (and (real? result) (inexact? result))) result)
          ((eqv? result -0.) 'minus-zero)
          (else (list 'inexact (exact (round (* result 1048576.))))))))

(define (heat f . operands)
  (do ((i 0 (+ i 1))) ((= i 12000))
    (apply f operands)))

(define (show name results)
  (write (cons name results))
  (newline))

(define-syntax unary
  (syntax-rules ()
    ((_ usual operands name ...)
     (begin (let ((f (lambda (x) (name x))))
              (heat f usual)
              (show 'name (map (lambda (x) (outcome (lambda () (f x)))) operands)))
            ...))))

(define-syntax binary
  (syntax-rules ()
    ((_ lefts rights name ...)
     (begin (let ((f (lambda (x y) (name x y))))
              (heat f 6 3)
              (for-each (lambda (x)
                          (show 'name (map (lambda (y) (outcome (lambda () (f x y)))) rights)))
                        lefts))
            ...))))

(define everything (append integers flonums others))

(unary 3 everything - abs square exact floor round bitwise-not integer? exact-integer? boolean?)
(unary 3. everything - abs exact floor ceiling truncate round)
(unary 3. '(0. .5 -2.5 3. 2 1/2 "s") exp sin cos tan atan)
(unary '(1) (cons (vector->list (make-vector 10001 0)) others) length list?)
(binary (list 0 -8 largest (- -1 largest) 2.5) (list 2 -1 -4 largest (+ largest 1) 'x) / min max)
(binary (list 0 1 -1 -7 largest (- -1 largest)) '(0 1 -1 59 60 61 63 64 -60 -63 -64 -65 x)
        arithmetic-shift)
