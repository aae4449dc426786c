;; stress: 200
;;; R7RS 6.13: file ports, their encodings, and what happens to those that are dropped.
(include "../support/check.scm")

(define name (string-append (get-environment-variable "TMPDIR") "/file"))
(define (save . parts)
  (call-with-port (open-binary-output-file name)
                  (lambda (port) (for-each (lambda (part) (write-bytevector part port)) parts))))
(define (contents) (call-with-input-file name (lambda (port) (read-string 1000000 port))))

(with-output-to-file name (lambda () (write '(a "λ")) (newline)))
(check (with-input-from-file name read) (a "λ"))
(check (call-with-port (open-binary-input-file name) (lambda (p) (read-bytevector 99 p)))
       #u8(40 97 32 34 206 187 34 41 10))
(check-error (call-with-output-file name 'oops) "call-with-output-file: expected a procedure")
(check (contents) "(a \"λ\")\n")

;; Characters and line ends that straddle the end of a buffer.
(define long (make-string 30000 #\語))
(call-with-output-file name (lambda (port) (write-string long port)))
(check (list (string=? (contents) long) (string=? (call-with-input-file name read-line) long)) (#t #t))
(save (make-bytevector 32767 97) #u8(13 10 98))
(check (call-with-input-file name (lambda (p) (read-line p) (read-line p))) "b")
(save (make-bytevector 32766 32) (string->utf8 "word \"") (make-bytevector 32768 97) (string->utf8 "λ\""))
(check (call-with-input-file name (lambda (p) (let* ((word (read p)) (text (read p))) (list word (string-length text)))))
       (word 32769))
(call-with-output-file name (lambda (port) (do ((i 0 (+ i 1))) ((= i 70000)) (write-char #\a port))))
(check (call-with-input-file name (lambda (p) (do ((n 0 (+ n 1))) ((eof-object? (read-char p)) n)))) 70000)

(save #u8(#xef #xbb #xbf 104 105))
(check (contents) "hi")
(save #u8(#xff #xfe 104 0 #x3d #xd8 0 #xde))
(check (contents) "h😀")
(save #u8(#xfe #xff 0 104 #x03 #xbb))
(check (contents) "hλ")
(save #u8(97 10 98 #xe9 99))
(check-error (contents) "invalid UTF-8 (byte #xe9) at line 2, column 2")

(define (abandon text) (write-string text (open-output-file name)) #t)
(abandon "kept")
(gbc)
(check (contents) "kept")

(delete-file name)
(check (file-exists? name) #f)
(check (guard (e (#t (file-error? e))) (open-input-file name)) #t)
(check-error (with-input-from-file name read) "with-input-from-file: No such file or directory")
(check-error (open-input-file ".") "open-input-file: Is a directory")
(check-error (call-with-output-file "/dev/full" newline) "close-port: cannot write to /dev/full: No space left")

(report)
