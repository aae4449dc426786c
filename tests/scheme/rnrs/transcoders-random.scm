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

(report)
