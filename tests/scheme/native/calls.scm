;; stress: 1000
;; Calls whose callee native code knows, guesses or finds. The expected output is Chez Scheme's.

(import (scheme base) (scheme case-lambda) (scheme write))

(define (show x) (write x) (newline))
(define (attempt thunk) (guard (failure (#t 'error)) (thunk)))

(define (total count f)
  (do ((i 0 (+ i 1)) (sum 0 (+ sum (f i)))) ((= i count) sum)))

;; A call that has always had one callee gets others.
(define (twice f x) (f (f x)))
(define (adder n) (lambda (x) (+ x n)))
(show (total 30000 (lambda (i) (twice (adder i) 1))))
(show (list (twice (adder 1.5) 1) (twice - 4) (twice list 4) (twice (lambda all all) 4)))
(show (list (attempt (lambda () (twice 'x 1))) (attempt (lambda () (twice cons 1)))))

;; Rest lists are fresh, however the call is made.
(define (gather . all) all)
(define (long-gather a b c d e . more)
  (when (pair? more) (set-car! more (+ (car more) 1)))
  (let next ((more more) (sum (+ a b c d e)))
    (if (null? more) sum (next (cdr more) (+ sum (car more))))))
(define shared (list 1 2 3 4 5 6 7))
(show (total 30000 (lambda (i) (+ (length (gather)) (length (gather i i)) (long-gather 1 2 3 4 i)))))
(show (total 30000 (lambda (i) (+ (long-gather 1 2 3 4 5 i i) (apply long-gather shared)))))
(show (list shared (eq? shared (apply gather shared))))
(show (list (attempt (lambda () (apply long-gather 1 '(2)))) (attempt (lambda () (apply gather 1 2)))))

;; Later clauses, in tail calls and in recursion that fills the stack.
(define count
  (case-lambda
    ((n) (count n 0))
    ((n sum) (if (= n 0) sum (count (- n 1) (+ sum 1))))
    ((n a b . more) (if (= n 0) (length more) (+ 1 (count (- n 1) a b n n))))))
(show (list (count 100000) (count 60000 0 0)))

;; Variables that were taken for constants are assigned.
(define scale 3)
(define table (vector 1 2))
(define (lookup i) (* scale (vector-ref table (modulo i 2))))
(show (total 30000 lookup))
(show (total 30000 (lambda (i) (when (= i 29000) (set! scale 1/2)) (lookup i))))
(set! table '(not a vector))
(show (attempt (lambda () (lookup 0))))

;; A primitive fails, or fills the nursery, while the caller's variables are in registers.
(define (pad x n)
  (let* ((half (* x .5)) (held (list x)) (filler (make-vector n held)))
    (+ half (car held) (car (vector-ref filler (- n 1))))))
(show (exact (total 30000 (lambda (i) (pad i 100)))))
(show (attempt (lambda () (pad 1 'many))))

;; Frames that are resumed often, with operands that change, and after a callee is assigned.
(define (step x) (+ x 1))
(define (resumed x)
  (let ((y (call/cc (lambda (k) (if (odd? (exact x)) (k x) x)))))
    (step (+ x y))))
(show (total 40000 resumed))
(show (list (resumed 3.) (resumed 1152921504606846975)))
(set! step -)
(show (total 40000 resumed))
(show (attempt (lambda () (call/cc 1))))
