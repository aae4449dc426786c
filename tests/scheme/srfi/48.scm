;;; SRFI 48: format's further directives.
;; stress: 200
(import (srfi 48))
(include "../support/check.scm")

(check (format "~c~t~_~?|~k" #\λ "~a~s" '(1 "2") "~~" '()) "λ\t 1\"2\"|~")
(check (format "~w" (let ((x (list 1))) (list x x))) "(#0=(1) #0#)")
(check (format "~y~&." '(a b)) "(a b)\n.")
(check (format "a~&~&b~a~&" "\n") "a\nb\n")
(check (with-output-to-string (lambda () (format #t "~&a") (format #t "~&b~%") (format #t "~&c"))) "a\nb\nc")

(check (format "~6F|~6F|~2F|~F" 42 "ab" "long" 1/3) "    42|    ab|long|1/3")
(check (format "~7,2F|~7,2F|~1,0F" 2/3 -1234.5 7) "   0.67|-1234.50|7.")
(check (format "~1,2F ~1,2F ~1,2F ~1,2F" 0.125 0.135 9.999 -0.001) "0.12 0.14 10.00 -0.00")
(check (format "~1,2F" 12345678901234567890) "12345678901234567890.00")
(check (format "~1,1F ~1,1F ~F" 9.99e20 1e-5 1.5e300) "1.0e21 1.0e-5 1.5e300")
(check (format "~F ~F" 1e-4 -2e30) "1e-4 -2e30")
(check (format "~,2F ~,2F" 3e-4 1e12) "0.00 1000000000000.00")
(check (format "~1,1F ~1,1F ~7,1F" 1.26-2.0i +i +inf.0) "1.3-2.0i 0.0+1.0i  +inf.0")

(check (format "~5a|~5@a|~5s|~3d|~3,'0d|~4,'0x|~1a~n" 'ab 'ab "a" 7 7 255 'long) "ab   |   ab|\"a\"  |  7|007|00ff|long\n")

(check-error (format "~8,'") "format: no directive")
(check-error (format "~8,2d" 1) "format: unknown directive")
(check-error (format "~8,") "format: no directive")
(check-error (format "~c" 1) "format: expected a character")
(check-error (format "~?" "~a") "format: too few arguments")
(check-error (format "~F" 'x) "format: expected a number or a string")
(check (with-output-to-string (lambda () (outcome (lambda () (format #t "lost ~a"))))) "")

;; A format leaves nothing for the next, even if it fails, or the handler of its error makes another.
(check (begin (outcome (lambda () (format "lost ~a"))) (format "~a" 1)) "1")
(check (call/cc (lambda (k) (with-exception-handler (lambda (e) (k (format "in"))) (lambda () (format "out ~a")))))
       "in")
(check (let* ((long (format "~2000a" 1)) (short (format "a"))) (list (string-length long) short (format "b")))
       (2000 "a" "b"))

(report)
