;;; SRFI 159: how `pretty' lays out code and data.
;; stress: 50
(import (scheme show))
(include "../support/check.scm")

(define (pretty-in width x) (show #f (with ((width width)) (pretty x))))
(check (pretty-in 12 '#(1 20 3 4 500 6 7)) "#(1   20\n  3   4\n  500 6\n  7)\n")
(check (pretty-in 14 '((1 2) (3) (4 5) (6))) "((1 2) (3)\n (4 5) (6))\n")
(check (pretty-in 20 '(let ((a 1) (b 2) (c 3)) a)) "(let ((a 1)\n      (b 2)\n      (c 3))\n  a)\n")
(check (pretty-in 20 '(do ((i 0)) (#t) (f i))) "(do ((i 0)) (#t)\n  (f i))\n")
(check (pretty-in 20 '(do ((i 0 (+ i 1))) (#t) (f i))) "(do ((i 0 (+ i 1)))\n    (#t)\n  (f i))\n")
(check (pretty-in 24 '(call-with-port p (lambda (p) 1))) "(call-with-port p\n  (lambda (p) 1))\n")
(check (pretty-in 16 '(string-append (f x) y)) "(string-append\n (f x)\n y)\n")
(check (let ((r (ring 1))) (pretty-in 20 `(list ',r ,r))) "(list '#0=(1 . #0#)\n      #0#)\n")
(check (list (pretty-in 1 '#()) (pretty-in 1 '(1 . 2))) ("#()\n" "(1\n . 2)\n"))
(check (pretty-in 12 '(f (g a b c))) "(f (g a\n      b\n      c))\n")
(check (pretty-in 6 '(1 2 3 4 5 6)) "(1 2 3\n 4 5\n 6)\n")
(report)
