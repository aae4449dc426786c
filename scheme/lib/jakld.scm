;;; Those of JAKLD's extras that are not primitives.

;; A property list for each symbol that has one.
(define %properties (make-hash-table eq?))

(define (%property-list who symbol)
  (unless (symbol? symbol) (%wrong who "a symbol" symbol))
  (hash-table-ref/default %properties symbol '()))

;; As in JAKLD, a missing property is the empty list.
(define (get symbol key . default)
  (let ((default (%optional 'get default '()))
        (entry (assv key (%property-list 'get symbol))))
    (if entry (cdr entry) default)))

(define (put symbol key value)
  (let* ((properties (%property-list 'put symbol))
         (entry (assv key properties)))
    (if entry
        (set-cdr! entry value)
        (hash-table-set! %properties symbol (cons (cons key value) properties)))
    value))

(define random
  (case-lambda
    (() (random-real))
    ((limit)
     (cond ((and (exact-integer? limit) (> limit 0)) (random-integer limit))
           ((and (rational? limit) (inexact? limit) (> limit 0)) (* limit (random-real)))
           (else (%wrong 'random "a positive exact integer or flonum" limit))))))
