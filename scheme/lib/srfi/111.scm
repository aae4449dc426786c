;;; SRFI 111: boxes.

(define-record-type box-type #f box?
  (value box-value set-box-value!))

;; A new box that holds a value.
(define box (%record-constructor (%structural! box-type) 'box))

;; The value in a box.
(define (unbox b) (check 'unbox (box? b)) (box-value b))

;; Puts a new value in a box.
(define (set-box! b value) (check 'set-box! (box? b)) (set-box-value! b value))
