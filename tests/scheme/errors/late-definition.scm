;; status: 70
;; This macro calls the program's procedure, so nothing can tell beforehand that it defines `syntax`.
(define (f) (syntax 2))
(define (definition name value) `(define ,name ,value))
(define-macro (def name value) (definition name value))
(def syntax list)
(write (f))
