;;; Random text comes back through each transcoder, and random bytes decode alike however they are cut up.
;; stress: 20000
(import (rnrs io ports))
(include "../support/check.scm" "../support/random.scm")

(define (random-transcoder mode)
  (make-transcoder (pick latin-1-codec utf-8-codec utf-16-codec) (one-of '(none lf cr crlf nel crnel)) mode))

;; A port that gives at most three bytes at a time.
(define (dribbling bytes)
  (define source (open-bytevector-input-port bytes))
  (define (read! buffer start count)
    (let ((taken (get-bytevector-n! source buffer start (min count (+ 1 (random 3))))))
      (if (eof-object? taken) 0 taken)))
  (make-custom-binary-input-port "dribbling" read! #f #f #f))

(define (text-of binary-port transcoder)
  (let ((port (transcoded-port binary-port transcoder)))
    (let more ((chars '()))
      (let ((c (guard (problem ((i/o-decoding-error? problem) #f)) (get-char port))))
        (if (char? c) (more (cons c chars)) (list (list->string (reverse chars)) (eof-object? c)))))))

(repeat 150
  (lambda ()
    (let* ((transcoder (random-transcoder 'raise))
           (alphabet (if (eq? (transcoder-codec transcoder) (latin-1-codec)) "a\né\x0;" "a\né\x0;€😀"))
           (text (list->string (several 8 (lambda () (one-of (string->list alphabet))))))
           (got (text-of (dribbling (string->bytevector text transcoder)) transcoder)))
      (judge text (equal? got (list text #t)) got))
    (let* ((mode (one-of '(raise replace ignore)))
           (transcoder (random-transcoder mode))
           (some-byte (lambda () (one-of '(0 0 10 13 13 #x20 #x28 97 #x85 #xa8 #xc2 #xe2 #x80 #xf0 #x9f #xd8 #xdc #xfe #xff))))
           (bytes (apply bytevector (several 10 some-byte)))
           (whole (text-of (open-bytevector-input-port bytes) transcoder))
           (cut (text-of (dribbling bytes) transcoder)))
      (judge (list bytes mode) (and (equal? whole cut) (or (eq? mode 'raise) (cadr whole))) (list whole cut)))))

;; The bytes of a text that is written piece by piece.  A character that is refused leaves none.
(define (bytes-of put pieces transcoder)
  (call-with-bytevector-output-port
   (lambda (port)
     (for-each (lambda (piece) (guard (problem ((i/o-encoding-error? problem) #f)) (put port piece))) pieces))
   transcoder))

(repeat 100
  (lambda ()
    (let* ((transcoder (random-transcoder (one-of '(raise replace ignore))))
           (chars (several 80 (lambda () (one-of (string->list "aa\né\x10a;€😀")))))
           (got (bytes-of put-char chars transcoder)))
      (judge chars (equal? got (bytes-of put-string (map string chars) transcoder)) got))))

;; Unicode's table 3-7: the edges of each length, then too long a form, a surrogate, and too large a code.
(define (after-a . bytes)
  (text-of (open-bytevector-input-port (apply bytevector 97 bytes)) (make-transcoder (utf-8-codec) 'none 'raise)))
(check (after-a #xc2 #x80 #xdf #xbf #xe0 #xa0 #x80 #xef #xbf #xbf #xf0 #x90 #x80 #x80 #xf4 #x8f #xbf #xbf)
       ("a\x80;\x7ff;\x800;\xffff;\x10000;\x10ffff;" #t))
(check (list (after-a #xc1 #xbf) (after-a #xe0 #x9f #xbf) (after-a #xf0 #x8f #xbf #xbf) (after-a #xed #xa0 #x80)
             (after-a #xf4 #x90 #x80 #x80) (after-a #xe2 #x82 97))
       (("a" #f) ("a" #f) ("a" #f) ("a" #f) ("a" #f) ("a" #f)))

(check (bytes-of put-string '("a" "b€" "c") (make-transcoder (latin-1-codec) 'none 'raise)) #u8(97 99))
(check (bytes-of put-string '("a" "b€\n") (make-transcoder (latin-1-codec) 'crlf 'replace)) #u8(97 98 63 13 10))
(check (bytes-of put-char '(#\a #\😀 #\newline) (make-transcoder (utf-16-codec) 'crlf))
       #u8(#xfe #xff 0 97 #xd8 #x3d #xde 0 0 13 0 10))

(report)
