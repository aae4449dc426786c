;; stress: 500
;;; Random data is read back as it was written, and random numbers as they were printed.
;;; The default random source starts in the same state on every run.
(include "../support/check.scm")

(define (pick . makers) ((list-ref makers (random (length makers)))))
(define (integer) (* (- (* 2 (random 2)) 1) (random (expt 2 (random 140)))))
(define (ratio) (/ (integer) (+ 1 (abs (integer)))))
(define (flonum) (* (- (random-real) 0.5) (expt 2.0 (- (random 2090) 1070))))
(define (edge)
  (list-ref '(0 1 -1 0.0 -0.0 1.0 -1.0 +inf.0 -inf.0 +nan.0 5e-324 1.7976931348623157e308 1e21 1e-7)
            (random 14)))
(define (real) (pick integer ratio flonum edge (lambda () (inexact (ratio)))))
(define (number) (pick real real (lambda () (make-rectangular (real) (real)))))

(define (character)
  (pick (lambda () (string-ref "+-.1ei#|\\\"'; @/" (random 15)))
        (lambda () (integer->char (random 256)))
        (lambda () (integer->char (random #xd800)))
        (lambda () (integer->char (+ #xe000 (random #x102000))))))
(define (several make) (list-tabulate (random 5) (lambda (i) (make))))
(define (text) (list->string (several character)))

(define (datum depth)
  (define (part) (datum (- depth 1)))
  (if (= depth 0)
      (pick number character text
            (lambda () (string->symbol (text)))
            (lambda () (= 0 (random 2)))
            (lambda () (apply bytevector (several (lambda () (random 256))))))
      (pick part
            (lambda () (several part))
            (lambda () (cons (part) (part)))
            (lambda () (list->vector (several part))))))

;; A graph of pairs, with sharing and cycles.
(define (graph)
  (let ((nodes (list->vector (list-tabulate 6 list))))
    (define (node) (if (= 0 (random 3)) (random 9) (vector-ref nodes (random 6))))
    (vector-for-each (lambda (pair) (set-car! pair (node)) (set-cdr! pair (node))) nodes)
    (vector-ref nodes 0)))

(define (failures count make survives?)
  (remove survives? (list-tabulate count (lambda (i) (make)))))

(define (survives print)
  (lambda (x) (equal? x (read (open-input-string (printed print x))))))

(check (failures 400 (lambda () (datum 3)) (survives write)) ())
(check (failures 100 (lambda () (datum 3)) (survives write-simple)) ())
(check (failures 100 (lambda () (datum 5)) (survives pretty-print)) ())
(check (failures 200 graph (survives write)) ())
(check (failures 200 graph (survives write-shared)) ())
(check (failures 1000 number (lambda (z) (eqv? z (string->number (number->string z))))) ())
(do ((radix 2 (+ radix 1))) ((> radix 36))
  (check (failures 30 number (lambda (z) (eqv? z (string->number (number->string z radix) radix)))) ()))
(check (map (lambda (z) (string->number (number->string z 36) 36)) '(+i +2i -24171.0 1.0+30191.0i))
       (+i +2i -24171.0 1.0+30191.0i))  ; the digits of the last two are inf and nan
(check (failures 500 flonum (lambda (x) (or (zero? x) (eqv? x (inexact (exact x)))))) ())

(report)
