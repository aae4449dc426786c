;;; Checks of arguments for the procedures that are written in Scheme.  WHO is the name of the
;;; procedure that the program called.

(define (%wrong who what value)
  (%error who (string-append "expected " what ", got") value))

(define-syntax %check-procedure
  (syntax-rules ()
    ((_ who value) (unless (procedure? value) (%wrong who "a procedure" value)))))

(define-syntax %check-list
  (syntax-rules ()
    ((_ who value) (unless (list? value) (%wrong who "a list" value)))))

;; One of the two may be circular.
(define-syntax %check-two-lists
  (syntax-rules ()
    ((_ who list1 list2)
     (unless (and (list? list1) (list? list2)) (%shortest-length who (list list1 list2))))))

(define (%check-each who valid? what values)
  (when (pair? values)
    (unless (valid? (car values)) (%wrong who what (car values)))
    (%check-each who valid? what (cdr values))))

(define (%check-count who value)
  (unless (and (exact-integer? value) (>= value 0))
    (%wrong who "a non-negative exact integer" value)))

;; The one optional argument that REST may hold.
(define (%optional who rest default)
  (cond ((null? rest) default)
        ((null? (cdr rest)) (car rest))
        (else (%error who "too many arguments:" (cadr rest)))))

;; The length of the shortest of LISTS, of which some but not all may be circular.
(define (%shortest-length who lists)
  (let next ((rest lists) (shortest #f))
    (cond ((null? rest) (or shortest (%wrong who "a list that is not circular" (car lists))))
          ((list? (car rest))
           (let ((count (length (car rest))))
             (next (cdr rest) (if (and shortest (< shortest count)) shortest count))))
          ((circular-list? (car rest)) (next (cdr rest) shortest))
          (else (%wrong who "a list" (car rest))))))
