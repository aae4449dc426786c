;; Without #!r6rs, U+0085 and U+2028 end no line: R7RS section 7.1.1.  This file holds both.
(include "../support/check.scm")

(check (list 1 ; one2  3
             ) (1))
(check "ab c" "a\x85;b\x2028;c")
(report)
