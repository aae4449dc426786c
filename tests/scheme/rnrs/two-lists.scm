;;; The folds and searches have loops of their own for two lists.
(import (rnrs) (rnrs mutable-pairs) (support show))

(define (ring x) (let ((pair (list x))) (set-cdr! pair pair) pair))

(show folds (fold-left list 0 '(1 2) '(a b)) (fold-right list 0 '(1 2) '(a b))
      (fold-left list 0 '() '()) (fold-right list 0 '() '()))
(show searches (for-all + '() '()) (for-all < '(1 5 2) '(2 3 'x)) (exists < '(3 4) '(2 1))
      (exists memq '(a b c) '((b) (a b c) x)) (for-all values '(1) '(2)) (exists values '(1) '(2)))
(show uneven (fold-left + 0 '(1) '(1 2)) (fold-left + 0 '(1 2) '(1)) (fold-right + 0 '(1 2) '(1))
      (for-all = '(1 2) '(1)) (exists < '(1) '(1 2)) (for-all = '() '(1)))
(show improper (fold-left + 0 '(1 . 2) '(1 . 2)) (fold-right + 0 '(1) '(1 . 2)) (for-all = '(1) '(1 . 2))
      (exists < (ring 1) (ring 1)) (for-all = '(1) (ring 1)) (fold-left + 0 (ring 1) (ring 1)))
(show no-procedure (fold-left 1 0 '() '()) (fold-right 1 0 '() '()) (for-all 1 '() '()) (exists 1 '() '()))

;; The results of a fold to which the call for the element 2 returns three times.
(define (re-entered fold)
  (let ((again #f) (results '()))
    (let ((result (fold (lambda row (if (memv 2 row) (call/cc (lambda (k) (set! again k) row)) row))
                        0 '(1 2 3) '(a b c))))
      (set! results (cons result results))
      (if (< (length results) 3) (again (list (length results))) results))))
(show re-entry (re-entered fold-left) (re-entered fold-right))
