;; stress: off
;; flags: --jit=always
;;; Native code refuses every wrong type of argument too.  Compiling is slow, so without the argument
;;; `thorough' this keeps to the primitives that have instructions of their own.
(include "../support/check.scm" "../support/signatures.scm" "../support/sweep.scm")

(define inlined
  '(+ - * / 1+ 1- quotient truncate-quotient remainder truncate-remainder modulo floor-remainder
    bitwise-and logand bitwise-ior logior bitwise-xor logxor cons list car cdr set-car! set-cdr! memq
    assq memv assv vector values vector-length vector-ref vector-set! string-length string-ref
    string-set! char->integer bytevector-length bytevector-u8-ref bytevector-u8-set! not null?
    eof-object? pair? char? number? complex? vector? procedure? symbol? string? bytevector? eq? eqv?
    equal? = < <= > >= zero? negative? positive? even? odd? char=? char<? char>? char<=? char>=? floor
    ceiling truncate round exp sin cos tan atan length list? boolean? inexact exact->inexact abs sqrt
    square exact inexact->exact real? rational? integer? exact-integer? exact? bitwise-not lognot
    integer->char min max arithmetic-shift))

(sweep compiled (if thorough? every-name inlined))
(when thorough? (sweep with-constants inlined))

(report)
