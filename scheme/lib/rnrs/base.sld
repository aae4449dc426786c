(define-library (rnrs base)
  (export * + - ... < <= = => > >= _ abs acos and angle append apply asin assert
          assertion-violation atan begin boolean=? boolean? caaaar caaadr caaar caadar caaddr
          caadr caar cadaar cadadr cadar caddar cadddr caddr cadr call-with-current-continuation
          call-with-values call/cc car case cdaaar cdaadr cdaar cdadar cdaddr cdadr cdar cddaar
          cddadr cddar cdddar cddddr cdddr cddr cdr ceiling char->integer char<=? char<? char=?
          char>=? char>? char? complex? cond cons cos define define-syntax denominator div-and-mod
          div0 div0-and-mod0 dynamic-wind else eq? equal? eqv? error even? exact
          exact-integer-sqrt exact? exp expt finite? floor for-each gcd identifier-syntax if
          imag-part inexact inexact? infinite? integer->char integer-valued? integer? lambda lcm
          length let let* let*-values let-values letrec letrec* list list->string list->vector
          list-ref list-tail list? magnitude make-polar make-rectangular make-string
          make-vector map max min mod0 nan? negative? not null? number->string number? numerator
          odd? or pair? positive? procedure? quasiquote quote rational-valued? rational?
          rationalize real-part real-valued? real? reverse round set! sin sqrt string string->list
          string->number string->symbol string-append string-copy string-for-each string-length
          string-ref string<=? string<? string=? string>=? string>? string? substring
          symbol->string symbol=? symbol? syntax-rules tan truncate unquote unquote-splicing
          values vector vector->list vector-fill! vector-for-each vector-length vector-map
          vector-ref vector-set! vector? zero? (rename %rnrs:/ /) (rename %rnrs:log log)
          (rename %rnrs:div div) (rename %rnrs:mod mod)
          (rename %let-syntax let-syntax) (rename %letrec-syntax letrec-syntax))
  (import (mscheme system) (mscheme private arguments) (mscheme private rnrs lengths)
          (prefix (only (scheme base) map for-each vector-map vector-for-each string-for-each number->string)
                  r7rs:))
  (include "base.scm"))
