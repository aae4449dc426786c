;; Libraries of R7RS leave it R6RS code, and what follows a load sees the macros of that file.
(import (rnrs) (only (scheme load) load))

(define (crossed) (pairs (x y) ((1 2) (3 4))))
(define-syntax pairs (syntax-rules () ((_ (a ...) ((b ...) ...)) '(((a b) ...) ...))))
(load "support/swap.scm")
(write (swapped (crossed) cdr))
(newline)
