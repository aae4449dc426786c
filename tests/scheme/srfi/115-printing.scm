;; A regexp shows its pattern, and a match does not show the text that was searched.
(import (scheme base) (scheme write) (srfi 115))
(write (list (regexp '(+ "a")) (regexp-search "a" "bab")))
(newline)
