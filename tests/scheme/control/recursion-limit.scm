;; flags: --recursion-limit=30000
;; stress: off
;; A runaway recursion is an error that names the procedure, however its frames reach the heap.
(define (report thunk)
  (display (guard (e ((error? e) (error-object-message e))) (thunk)))
  (newline))

(define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))
(define (through-map x) (map through-map (list x)))
(define (capturing) (+ 1 (call/cc (lambda (k) (capturing)))))
(define p (make-parameter 'outside))
(define (binding) (parameterize ((p 'inside)) (binding)))

(report (lambda () (count -1)))
(report (lambda () (through-map 1)))
(report capturing)
(report binding)
(report p)

;; Guards that decline pass it outwards, and each wind is left once.
(define entries 0)
(define exits 0)
(define (guarded)
  (guard (e ((string? e) e))
    (dynamic-wind (lambda () (set! entries (+ entries 1)))
                  (lambda () (+ 1 (guarded)))
                  (lambda () (set! exits (+ exits 1))))))
(report (lambda () (guard (e ((error? e) (and (= entries exits) (< entries 100000)))) (guarded))))

;; Calls that have returned, or been left, no longer count.
(report (lambda () (do ((i 0 (+ i 1)) (sum 0 (+ sum (count 29000)))) ((= i 5) sum))))
(report (lambda () (do ((i 0 (+ i 1))) ((= i 40000) i) (call/cc (lambda (k) (+ 1 (k 0)))))))

;; An unbound operator is found before its operands run.
(define (from n) (lazy-pair n (from (+ n 1))))
(write (guard (e (#t (error-object-irritants e))) (from 0)))
(define (lazy-pair n rest) n)
(newline)
(report (lambda () (from 0)))
