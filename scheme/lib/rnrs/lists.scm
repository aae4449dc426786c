;;; R6RS's list utilities, where SRFI 1 has none with the same name and meaning.

;; Evaluates STEP for each pair REST of a list, in which (NEXT) goes on to the following one.  A list
;; that turns out to be improper or circular is an error.
(define-syntax walk
  (syntax-rules ()
    ((_ who (rest list next) step end)
     (let loop ((rest list) (count 0))
       (cond ((pair? rest)
              (when (eq? count 100000) (check who (list? list)))
              (let-syntax ((next (syntax-rules () ((_) (loop (cdr rest) (%rnrs:fx+ count 1))))))
                step))
             ((null? rest) end)
             (else (refuse who 'list? list)))))))

;; The first tail of a list whose car satisfies FOUND?, or #f.
(define (memp found? list)
  (check 'memp (procedure? found?))
  (walk 'memp (rest list next) (if (found? (car rest)) rest (next)) #f))

;; The first entry of an association list whose key satisfies FOUND?, or #f.
(define (assp found? alist)
  (check 'assp (procedure? found?))
  (walk 'assp (rest alist next)
        (let ((entry (car rest)))
          (check 'assp (pair? entry))
          (if (found? (car entry)) entry (next)))
        #f))

;; Calls F on rows of LISTS until the truth of a result is STOP.  The last call is a tail call.
(define (search-rows who f lists stop)
  (check who (procedure? f))
  (check-all who list? lists)
  (check-lengths who list? length lists)
  (or (and (null? (car lists)) (not stop))
      (and (pair? (car lists))
           (let next ((lists lists))
             (if (null? (cdar lists))
                 (apply f (%cars lists))
                 (let ((result (apply f (%cars lists))))
                   (if (eq? (not result) stop) (next (%cdrs lists)) result)))))))

;; Whether both are lists, and have one length.
(define (in-step? list1 list2)
  (and (list? list1)
       (let next ((rest1 list1) (rest2 list2))
         (if (pair? rest1) (and (pair? rest2) (next (cdr rest1) (cdr rest2))) (null? rest2)))))

;; As search-rows for two lists, where JOIN is `and' or `or'.
(define-syntax search-two
  (syntax-rules ()
    ((_ who f join list1 list2)
     (if (and (procedure? f) (in-step? list1 list2))
         (let next ((rest1 list1) (rest2 list2))
           (cond ((null? rest1) (join))
                 ((null? (cdr rest1)) (f (car rest1) (car rest2)))
                 (else (join (f (car rest1) (car rest2)) (next (cdr rest1) (cdr rest2))))))
         (search-rows who f (list list1 list2) (not (join)))))))

;; The result of F for the last elements of the lists, unless it is #f for any.
(define for-all
  (case-lambda
    ((f list)
     (check 'for-all (procedure? f))
     (walk 'for-all (rest list next)
           (if (null? (cdr rest)) (f (car rest)) (and (f (car rest)) (next)))
           #t))
    ((f list1 list2) (search-two 'for-all f and list1 list2))
    ((f list . lists) (search-rows 'for-all f (cons list lists) #f))))

;; The first true result of F for elements of the lists, or #f.
(define exists
  (case-lambda
    ((f list)
     (check 'exists (procedure? f))
     (walk 'exists (rest list next)
           (if (null? (cdr rest)) (f (car rest)) (or (f (car rest)) (next)))
           #f))
    ((f list1 list2) (search-two 'exists f or list1 list2))
    ((f list . lists) (search-rows 'exists f (cons list lists) #t))))

(define-syntax without
  (syntax-rules ()
    ((_ who (item list) unwanted?)
     (begin (check who (list? list))
            (let next ((rest list))
              (if (pair? rest)
                  (let ((item (car rest)))
                    (if unwanted? (next (cdr rest)) (cons item (next (cdr rest)))))
                  '()))))))

;; The elements that do not satisfy DROP?.
(define (remp drop? list) (check 'remp (procedure? drop?)) (without 'remp (item list) (drop? item)))

;; The elements that are not equal? to X.
(define (remove x list) (without 'remove (item list) (equal? item x)))

;; The elements that are not eqv? to X.
(define (remv x list) (without 'remv (item list) (eqv? item x)))

;; The elements that are not eq? to X.
(define (remq x list) (without 'remq (item list) (eq? item x)))

;; Calls F with the result so far and the elements of lists, which have one length, from the left.
(define fold-left
  (case-lambda
    ((f result list)
     (check 'fold-left (procedure? f) (list? list))
     (do ((list list (cdr list)) (result result (f result (car list)))) ((not (pair? list)) result)))
    ((f result list1 list2)
     (check 'fold-left (procedure? f))
     (unless (in-step? list1 list2)
       (check-lengths 'fold-left list? length (list list1 list2))
       (%check-two-lists 'fold-left list1 list2))
     (do ((list1 list1 (cdr list1))
          (list2 list2 (cdr list2))
          (result result (f result (car list1) (car list2))))
         ((not (and (pair? list1) (pair? list2))) result)))
    ((f result list . lists)
     (check 'fold-left (procedure? f))
     (check-lengths 'fold-left list? length (cons list lists))
     (%fold-rows 'fold-left (lambda (row result) (apply f result row)) result (cons list lists)))))

;; Calls F with the elements of lists, which have one length, and the result so far, from the right.
(define fold-right (in-step fold-right (srfi:fold-right f result) list? length))
