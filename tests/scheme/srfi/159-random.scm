;;; Whatever the width, what `pretty' writes reads back as the same datum.
;; stress: 20000
(import (scheme show))
(include "../support/check.scm" "../support/random.scm")

(define (tree depth)
  (define (atom) (one-of '(do let quote begin call-with-x longer-name f 1 200 "a b" () #() #f)))
  (define (some) (several 4 (lambda () (tree (- depth 1)))))
  (if (= depth 0)
      (atom)
      (pick atom
            (lambda () (list->vector (some)))
            (lambda () (append (some) (atom)))
            (lambda () (apply ring (atom) (some)))
            (lambda () (cons (atom) (some))))))

(repeat 100
        (lambda ()
          (let* ((x (tree 3)) (text (show #f (with ((width (random 40))) (pretty x)))))
            (judge x (equal? x (read (open-input-string text))) text))))
(report)
