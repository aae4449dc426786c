;; stress: off
;; flags: --heap-limit=8M
;; Native code makes a new box for a large flonum where the interpreter passes on the old one. Those
;; boxes are collected, though nothing else allocates.

(import (scheme base) (scheme write))

(define turns 6000000)
(define numbers (vector 1e30 2e30 #f))
(define (show x) (write (/ x 1e30)) (newline))

(define-syntax store-least!
  (syntax-rules ()
    ((_) (let ((a (vector-ref numbers 0)) (b (vector-ref numbers 1)))
           (vector-set! numbers 2 (if (< a b) a b))))))

;; In a procedure that is not inlined, since its call has had another callee.
(define (least!) (store-least!))
(define (repeat count thunk) (do ((i 0 (+ i 1))) ((= i count)) (thunk)))
(repeat 1 list)
(repeat turns least!)
(show (vector-ref numbers 2))

;; In a loop.
(do ((i 0 (+ i 1))) ((= i turns)) (store-least!))
(show (vector-ref numbers 2))

;; In a frame that is resumed.
(define left turns)
(let ((again (call/cc values)))
  (store-least!)
  (set! left (- left 1))
  (when (> left 0) (again again)))
(show (vector-ref numbers 2))
