;;; What R6RS's base library has and R7RS has not.

(define (raise-typed caller type who message irritants)
  (cond ((and (string? message) (or (not who) (symbol? who) (string? who)))
         (raise (%make-error who message irritants type)))
        ((string? message) (%wrong caller "a symbol, a string or #f as the first argument" who))
        (else (%wrong caller "a string as the message" message))))

;; Raises an &error.  A call with a message first and no second string is taken as R7RS's.
(define error
  (case-lambda
    ((who message . irritants)
     (if (and (string? who) (not (string? message)))
         (raise-typed 'error '&error #f who (cons message irritants))
         (raise-typed 'error '&error who message irritants)))
    ((message) (raise-typed 'error '&error #f message '()))))

;; Raises an &assertion, for a call with wrong arguments.
(define (assertion-violation who message . irritants)
  (raise-typed 'assertion-violation '&assertion who message irritants))

;; The value of an expression, which must not be #f.
(define-syntax assert
  (syntax-rules ()
    ((_ expression) (or expression (assertion-violation 'assert "failed:" 'expression)))))

;; Whether X is a number whose imaginary part is zero, exactly or not.
(define (real-valued? x) (and (number? x) (zero? (imag-part x))))

;; Whether X is equal to a rational number.
(define (rational-valued? x) (and (real-valued? x) (rational? (real-part x))))

;; Whether X is equal to an integer.
(define (integer-valued? x) (and (real-valued? x) (integer? (real-part x))))

;; The text of Z in a radix.  With a precision, each decimal has a mantissa width of at least that.
(define number->string
  (case-lambda
    ((z) (r7rs:number->string z))
    ((z radix) (r7rs:number->string z radix))
    ((z radix precision)
     (check 'number->string (size? precision))
     (let ((plain (r7rs:number->string z radix)))
       (cond ((or (exact? z) (not (= radix 10))) plain)
             ((real? z) (with-width z precision))
             (else (let ((imaginary (with-width (imag-part z) precision)))
                     (string-append (with-width (real-part z) precision)
                                    (if (memv (string-ref imaginary 0) '(#\+ #\-)) "" "+")
                                    imaginary "i"))))))))

;; The width is never less than the bits that X has, so any reader gives X back.
(define (with-width x precision)
  (if (and (inexact? x) (finite? x))
      (let* ((n (abs (numerator (exact x))))
             (bits (if (= n 0) 0 (- (integer-length n) (first-set-bit n)))))
        (string-append (r7rs:number->string x) "|" (r7rs:number->string (max precision bits))))
      (r7rs:number->string x)))

;; X divided by Y, so that the remainder is from 0 up to the magnitude of Y; and that remainder.
(define (div-and-mod x y) (divided 'div-and-mod x y))

(define (divided who x y)
  (check who (real? x y))
  (when (zero? y) (%error who "division by zero"))
  (unless (finite? x) (%wrong who "a finite number" x))
  (values (%rnrs:div x y) (%rnrs:mod x y)))

(define (centred who x y)
  (let-values (((d m) (divided who x y)))
    (cond ((< (* m 2) (abs y)) (values d m))
          ((positive? y) (values (+ d 1) (- m y)))
          (else (values (- d 1) (+ m y))))))

;; X divided by Y, so that the remainder is as near zero as can be; and that remainder.
(define (div0-and-mod0 x y) (centred 'div0-and-mod0 x y))

;; The first value of div0-and-mod0.
(define (div0 x y) (let-values (((d m) (centred 'div0 x y))) d))

;; The second value of div0-and-mod0.
(define (mod0 x y) (let-values (((d m) (centred 'mod0 x y))) m))

;; The list of F's results for the elements of lists, which have one length.
(define map (in-step map (r7rs:map f) list? length))

;; Calls F on the elements of lists, which have one length, in order.
(define for-each (in-step for-each (r7rs:for-each f) list? length))

;; The vector of F's results for the elements of vectors, which have one length.
(define vector-map (in-step vector-map (r7rs:vector-map f) vector? vector-length))

;; Calls F on the elements of vectors, which have one length, in order.
(define vector-for-each (in-step vector-for-each (r7rs:vector-for-each f) vector? vector-length))

;; Calls F on the characters of strings, which have one length, in order.
(define string-for-each (in-step string-for-each (r7rs:string-for-each f) string? string-length))
