(define-syntax swapped (syntax-rules () ((_ a b) (b a))))
