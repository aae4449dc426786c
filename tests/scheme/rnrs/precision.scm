;;; number->string with a precision: R6RS section 11.7.4.4.
(import (rnrs) (support show))

(show real (number->string 1.5 10 53) (number->string 1.5 10 1) (number->string -0.1 10 24)
      (number->string 0.0 10 3) (number->string 1024.0 10 1) (number->string 1.1 10 100))
(show complex (number->string 1.5-2.25i 10 2) (number->string (make-rectangular +inf.0 1.0) 10 5))
(show no-width (number->string +nan.0 10 5) (number->string 1.5 2 5) (number->string 1.5 10 0))
(show read-back (map (lambda (z) (eqv? z (string->number (number->string z 10 5)))) '(0.1 5e-324 -1e300+0.3i)))
