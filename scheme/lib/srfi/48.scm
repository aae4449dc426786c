;;; SRFI 48: format strings.  SRFI 28 is a part of it.

;; Fills in the directives of a format string, such as ~a and ~s.  (format "~h") lists them.
(define (format first . rest)
  (cond ((string? first) (%format first rest))
        ((not (or (boolean? first) (output-port? first)))
         (%wrong 'format "a format string, a boolean or an output port" first))
        ((null? rest) (%error 'format "expected a format string after" first))
        ((not (string? (car rest))) (%wrong 'format "a format string" (car rest)))
        ((not first) (%format (car rest) (cdr rest)))
        (else (%format-to (if (port? first) first (current-output-port)) (car rest) (cdr rest)))))

;; Writes a format string, with its directives filled in, to the current output port.
(define (printf template . items)
  (unless (string? template) (%wrong 'printf "a format string" template))
  (%format-to (current-output-port) template items))

(define (%format template items) (%format-text template items #f))

;; Nothing is written if the format fails.  Only the port knows what a ~& at the start has to do.
(define (%format-to port template items)
  (let* ((fresh? (and (>= (string-length template) 2)
                      (char=? (string-ref template 0) #\~)
                      (char=? (string-ref template 1) #\&)))
         (text (%format-text template items fresh?)))
    (when fresh? (fresh-line port))
    (write-string text port)))

;; Opening a port and collecting it costs as much as a short format does, so one is kept.  A format
;; has it to itself, and one that fails or is long does not give it back.
(define %spare-format-port #f)

(define (%format-text template items at-line-start?)
  (let ((port (or %spare-format-port (open-output-string))))
    (set! %spare-format-port #f)
    (%format-into port template items at-line-start?)
    (let ((text (%take-output! port)))
      (when (< (string-length text) 1000) (set! %spare-format-port port))
      text)))

(define (%format-into port template items at-line-start?)
  (define (print text start end)
    (when (< start end)
      (write-string text port start end)
      (set! at-line-start? (char=? (string-ref text (- end 1)) #\newline))))
  (define (print-all text) (print text 0 (string-length text)))
  (define (print-by write item)
    (write item port)
    (set! at-line-start? (eqv? item #\newline)))
  (let fill ((template template) (items items))
    (define end (string-length template))
    (define (directive-at i)
      (when (>= i end) (%error 'format "no directive after the last tilde of" template))
      (char-downcase (string-ref template i)))
    (define (after-digits i) (if (char<=? #\0 (directive-at i) #\9) (after-digits (+ i 1)) i))
    (define (item items valid? what)
      (cond ((null? items) (%error 'format "too few arguments for" template))
            ((or (not valid?) (valid? (car items))) (car items))
            (else (%wrong 'format what (car items)))))
    (let next ((start 0) (i 0) (items items))
      (cond
       ((= i end)
        (unless (null? items) (%error 'format "too many arguments for" template))
        (print template start i))
       ((not (char=? (string-ref template i) #\~)) (next start (+ i 1) items))
       (else
        (print template start i)
        (let* ((comma (after-digits (+ i 1)))
               (comma? (char=? (directive-at comma) #\,))
               (filler? (and comma? (char=? (directive-at (+ comma 1)) #\')))
               (last (cond (filler? (+ comma 3))
                           (comma? (after-digits (+ comma 1)))
                           ((char=? (directive-at comma) #\@) (+ comma 1))
                           (else comma)))
               (directive (directive-at last))
               (plain? (= last (+ i 1))))
          (define (number from to) (and (< from to) (string->number (substring template from to))))
          (define (width) (or (number (+ i 1) comma) 0))
          (define (digits radix)
            (print-all (%format-pad (number->string (item items number? "a number") radix) (width)
                                    (if filler? (string-ref template (+ comma 2)) #\space)))
            1)
          (define (column write)
            (let* ((text (call-with-output-string (lambda (port) (write (item items #f #f) port))))
                   (gap (make-string (max 0 (- (width) (string-length text))) #\space)))
              (print-all (if (= last comma) (string-append text gap) (string-append gap text)))))
          (define (constant text) (print-all text) 0)
          (define used
            (case (and (or plain?
                           (case directive
                             ((#\a #\s) (not comma?))
                             ((#\d #\b #\o #\x) (or filler? (= last comma)))
                             ((#\f) (if comma? (not filler?) (= last comma)))
                             (else #f)))
                       directive)
              ((#\a) (let ((x (item items #f #f)))
                       (cond ((not plain?) (column display)) ((string? x) (print-all x)) (else (print-by display x))))
                     1)
              ((#\s) (if plain? (write (item items #f #f) port) (column write)) (set! at-line-start? #f) 1)
              ((#\w) (write-shared (item items #f #f) port) (set! at-line-start? #f) 1)
              ((#\y) (pretty-print (item items #f #f) port) (set! at-line-start? #t) 1)
              ((#\c) (print-by write-char (item items char? "a character")) 1)
              ((#\d) (digits 10))
              ((#\b) (digits 2))
              ((#\o) (digits 8))
              ((#\x) (digits 16))
              ((#\f)
               (print-all (%format-fixed (item items #f #f) (number (+ i 1) comma) (number (+ comma 1) last)))
               1)
              ((#\? #\k)
               (fill (item items string? "a format string") (item (cdr items) list? "a list"))
               2)
              ((#\% #\n) (constant "\n"))
              ((#\&) (constant (if at-line-start? "" "\n")))
              ((#\~) (constant "~"))
              ((#\t) (constant "\t"))
              ((#\_) (constant " "))
              ((#\h) (constant %format-help))
              (else (%error 'format "unknown directive" (substring template i (+ last 1))))))
          (next (+ last 1) (+ last 1) (list-tail items used))))))))

(define (%format-pad text width filler)
  (if (< (string-length text) width)
      (string-append (make-string (- width (string-length text)) filler) text)
      text))

(define (%format-fixed x width places)
  (define (part x) (%format-real x places width))
  (%format-pad (cond ((string? x) x)
                     ((not (number? x)) (%wrong 'format "a number or a string" x))
                     ((real? x) (part x))
                     ((not places) (number->string x))
                     (else (let ((imaginary (part (imag-part x))))
                             (string-append (part (real-part x))
                                            (if (memv (string-ref imaginary 0) '(#\+ #\-)) "" "+")
                                            imaginary "i"))))
               (or width 0) #\space))

;; A flonum is rounded as it prints, and a tie to even.  Within a field, a very large or small one
;; has an exponent, as the SRFI's examples show.
(define (%format-real x places in-field?)
  (define is-shortest (not places))
  (define (positional size places)
    (let* ((digits (%format-pad (number->string (round (* size (expt 10 places)))) (+ places 1) #\0))
           (point (- (string-length digits) places)))
      (string-append (if (or (negative? x) (eqv? x -0.0)) "-" "")
                     (substring digits 0 point) "." (string-copy digits point))))
  (define (places-of size) (do ((n 0 (+ n 1)) (size size (* size 10))) ((integer? size) n)))
  (define (scientific size exponent)
    (let* ((mantissa (/ size (expt 10 exponent))) (places (or places (places-of mantissa))))
      (cond ((< mantissa 1) (scientific size (- exponent 1)))
            ((>= mantissa 10) (scientific size (+ exponent 1)))
            (else
             (let* ((carry (if (= (round (* mantissa (expt 10 places))) (expt 10 (+ places 1))) 1 0)))
               (string-append (if (and is-shortest (= places 0))
                                  (number->string (if (negative? x) (- mantissa) mantissa))
                                  (positional (/ mantissa (expt 10 carry)) places))
                              "e" (number->string (+ exponent carry))))))))
  (cond ((or (not (finite? x)) (and (exact? x) (not places))) (number->string x))
        ((exact? x) (positional (abs x) places))
        (else
         (let ((size (string->number (string-append "#e" (number->string (abs x))))))
           (cond ((and (or in-field? (not places)) (not (zero? x)) (or (< size 1/1000) (>= size #e1e11)))
                  (scientific size (exact (floor (log (abs x) 10)))))
                 (places (positional size places))
                 (else (number->string x)))))))

(define %format-help
  "(format [DESTINATION] TEMPLATE ARGUMENT ...), where DESTINATION is a port, #t or #f
Text is Unicode, and a directive may be in either case.
~a     displays an argument
~s     writes an argument
~w     writes an argument, with labels for shared parts
~y     pretty-prints an argument
~d     a number in decimal
~x     a number in hexadecimal
~o     a number in octal
~b     a number in binary
~c     a character
~Wa    in at least W columns, on the left; ~W@a on the right; so too ~s
~Wd    in at least W columns, on the right; ~W,'0d fills with 0; so too ~x, ~o and ~b
~W,Df  a number or a string in at least W columns, with D places; each may be left out
~?     a template, and a list of arguments for it
~k     the same
~%     a newline
~n     the same
~&     a newline, unless one has just been written
~t     a tab
~_     a space
~~     a tilde
~h     this text
")
