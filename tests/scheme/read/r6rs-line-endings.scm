;; After the directive, U+0085 and U+2028 end lines: R6RS section 4.2.1.  This file holds both.#!r6rs
(include "../support/check.scm")

(check (list 1 ; one2 ; two 3) (1 2 3))
(check "ab cd" "a\nb\nc\nd")
(check "a\   b" "ab")
(check (map char->integer '(#\ #\ )) (#x85 #x2028))
(report)
