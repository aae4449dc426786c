;; stress: 10000
;; flags: --heap-limit=16M
;; Loops through call/cc, apply and rest arguments run in constant space once they are native.

(import (scheme base) (scheme write))

(define left 0)
(define (turns-left?) (set! left (- left 1)) (> left 0))
(define (run thunk) (set! left 400000) (write (thunk)) (newline))

(define (capturing k) (if (turns-left?) (call/cc capturing) 'captured))
(define (applying . all) (if (turns-left?) (apply applying all) all))
(define (passing next . more) (if (turns-left?) (next (car more) next 0) (length more)))

(run (lambda () (capturing #f)))
(run (lambda () (applying 1 2 3 4 5 6)))
(run (lambda () (passing passing passing)))
