(define (same x) x)
(define-macro (defun name parameters . body) `(define (,(same name) ,@parameters) ,@body))
(defun time (x) (* x 2))
