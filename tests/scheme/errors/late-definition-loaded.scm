;; status: 70
(define (f) (time 3))
(load "support/defines-time.scm")
(write (f))
