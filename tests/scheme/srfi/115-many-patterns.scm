;; flags: --heap-limit=16M
;; stress: off
;; Patterns that the program has dropped do not fill the heap, though recent ones are remembered.
(import (scheme base) (scheme write) (mscheme regex))

(define (count-matches make)
  (do ((i 0 (+ i 1))
       (count 0 (let ((n (number->string i)))
                  (if (regexp-matches? (make n) (string-append n "a")) (+ count 1) count))))
      ((= i 60) count)))

(define many (make-string 40000 #\a))
(write (count-matches (lambda (n) `(: ,n (,many)))))
(newline)
(write (count-matches (lambda (n) (string->regexp (string-append "(?x)" n "a #" many many many)))))
(newline)
(write (eq? (string->regexp "b+") (string->regexp "b+")))
(newline)
