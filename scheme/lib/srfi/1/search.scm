;;; SRFI 1: searching, deleting, and lists as sets.
;;;
;;; A search may stop early, so it does not check the whole list first, and takes circular ones.

;; One more than STEPS.  It is an error to have gone all the way round circular LISTS, but only
;; after about a million steps, since a predicate with state may want some laps.
(define-syntax %step
  (syntax-rules ()
    ((_ who steps lists)
     (let ((next (+ steps 1)))
       (when (eq? (bitwise-and next #xfffff) 0) (%check-search who next lists))
       next))))

;; The first tail of LIST whose car satisfies FOUND?, or the empty list.
(define (%search who found? list)
  (%check-procedure who found?)
  (let next ((rest list) (steps 0))
    (cond ((pair? rest)
           (if (found? (car rest)) rest (next (cdr rest) (%step who steps (cons list '())))))
          ((null? rest) rest)
          (else (%wrong who "a list" list)))))

;; The first element that satisfies found?, or #f.
(define (find found? list)
  (let ((tail (%search 'find found? list)))
    (and (pair? tail) (car tail))))

;; The first tail whose car satisfies found?, or #f.
(define (find-tail found? list)
  (let ((tail (%search 'find-tail found? list)))
    (and (pair? tail) tail)))

;; The tail after the leading elements that satisfy in?.
(define (drop-while in? list)
  (%check-procedure 'drop-while in?)
  (%search 'drop-while (lambda (x) (not (in? x))) list))

(define (%split who in? wanted list)
  (%check-procedure who in?)
  (let next ((rest list) (taken '()) (steps 0))
    (if (and (not (%ended? who rest)) (eq? (not (in? (car rest))) (not wanted)))
        (next (cdr rest) (cons (car rest) taken) (%step who steps (cons list '())))
        (values (reverse taken) rest))))

;; The leading elements that satisfy in?, and the rest, as two values.
(define (span in? list) (%split 'span in? #t list))
;; The elements before the first that satisfies out?, and the rest, as two values. With no
;; arguments, stops for the debugger, in the REPL or under --debug.
(define break
  (case-lambda
    ((out? list) (%split 'break out? #f list))
    (() (%break))))

;; The leading elements that satisfy in?.
(define (take-while in? list)
  (let-values (((taken rest) (%split 'take-while in? #t list)))
    taken))

;; Like span, but may reuse the pairs of its arguments.
(define span! span)
;; Like break, but may reuse the pairs of its arguments.
(define break! break)
;; Like take-while, but may reuse the pairs of its arguments.
(define take-while! take-while)

;; The cars of LISTS, or #f if one has ended.
(define (%row who lists)
  (or (%cars lists)
      (begin (for-each (lambda (rest) (%ended? who rest)) lists) #f)))

;; Applies F to rows until its answer's truth is STOP.  The last application is a tail call.
(define (%search-rows who f stop all)
  (%check-procedure who f)
  (let next ((row (%row who all)) (lists all) (steps 0))
    (if row
        (let* ((lists (%cdrs lists))
               (next-row (%row who lists)))
          (if next-row
              (let ((answer (apply f row)))
                (if (eq? (not answer) stop) (next next-row lists (%step who steps all)) answer))
              (apply f row)))
        (not stop))))

;; Whether neither of two lists has ended.
(define (%both-go-on? who rest1 rest2)
  (or (and (pair? rest1) (pair? rest2))
      (begin (%ended? who rest1) (%ended? who rest2) #f)))

;; As %search-rows for two lists, where JOIN is `and' or `or'.
(define-syntax %search-two
  (syntax-rules ()
    ((_ who f join list1 list2)
     (begin
       (%check-procedure who f)
       (if (%both-go-on? who list1 list2)
           (let next ((rest1 list1) (rest2 list2) (steps 0))
             (let ((x (car rest1)) (y (car rest2)) (rest1 (cdr rest1)) (rest2 (cdr rest2)))
               (if (%both-go-on? who rest1 rest2)
                   (join (f x y) (next rest1 rest2 (%step who steps (list list1 list2))))
                   (f x y))))
           (join))))))

;; The first true result of a predicate on the elements of lists, or #f.
(define any
  (case-lambda
    ((f list)
     (%check-procedure 'any f)
     (let next ((rest list) (steps 0))
       (cond ((null? rest) #f)
             ((not (pair? rest)) (%wrong 'any "a list" list))
             ((null? (cdr rest)) (f (car rest)))
             (else (or (f (car rest)) (next (cdr rest) (%step 'any steps (cons list '()))))))))
    ((f list1 list2) (%search-two 'any f or list1 list2))
    ((f list . lists) (%search-rows 'any f #t (cons list lists)))))

;; The last result of a predicate on the elements of lists if all are true, or else #f.
(define every
  (case-lambda
    ((f list)
     (%check-procedure 'every f)
     (let next ((rest list) (steps 0))
       (cond ((null? rest) #t)
             ((not (pair? rest)) (%wrong 'every "a list" list))
             ((null? (cdr rest)) (f (car rest)))
             (else (and (f (car rest)) (next (cdr rest) (%step 'every steps (cons list '()))))))))
    ((f list1 list2) (%search-two 'every f and list1 list2))
    ((f list . lists) (%search-rows 'every f #f (cons list lists)))))

;; The index of the first element that satisfies f, or #f.
(define (list-index f first . others)
  (%check-procedure 'list-index f)
  (if (and (pair? others) (null? (cdr others)))
      (let next ((rest1 first) (rest2 (car others)) (index 0))
        (cond ((or (%ended? 'list-index rest1) (%ended? 'list-index rest2)) #f)
              ((f (car rest1) (car rest2)) index)
              (else (next (cdr rest1) (cdr rest2) (%step 'list-index index (cons first others))))))
      (let next ((list first) (lists others) (index 0))
        (let ((row (and (not (%ended? 'list-index list))
                        (if (null? lists) lists (%row 'list-index lists)))))
          (cond ((not row) #f)
                ((if (null? row) (f (car list)) (apply f (car list) row)) index)
                (else
                 (next (cdr list) (%cdrs lists) (%step 'list-index index (cons first others)))))))))

;; A list without the elements that equal an item.
(define delete
  (case-lambda
    ((x list) (delete x list equal?))
    ((x list same?)
     (%check-list 'delete list)
     (%check-procedure 'delete same?)
     (%filter (lambda (y) (not (same? x y))) list))))

;; A list with only the first of each group of equal elements.
(define delete-duplicates
  (case-lambda
    ((list) (delete-duplicates list equal?))
    ((list same?)
     (%check-list 'delete-duplicates list)
     (%check-procedure 'delete-duplicates same?)
     (if (and (or (eq? same? equal?) (eq? same? eqv?)) (> (length list) 32))
         (let ((seen (make-hash-table same?)))
           (%filter (lambda (x)
                      (and (not (hash-table-exists? seen x))
                           (begin (hash-table-set! seen x #t) #t)))
                    list))
         (reverse (%adjoin-all same? '() list))))))

;; Like delete, but may reuse the pairs of its arguments.
(define delete! delete)
;; Like delete-duplicates, but may reuse the pairs of its arguments.
(define delete-duplicates! delete-duplicates)

;; Whether (SAME? y X) for some y in SET.
(define (%holds? same? set x)
  (and (pair? set)
       (or (same? (car set) x) (%holds? same? (cdr set) x))))

(define (%adjoin-all same? set items)
  (%fold1 (lambda (x set) (if (%holds? same? set x) set (cons x set))) set items))

(define (%check-sets who same? sets)
  (%check-procedure who same?)
  (%check-each who list? "a list" sets))

(define (%subset? same? a b)
  (or (eq? a b) (every (lambda (x) (and (%member-by same? x b) #t)) a)))

;; Whether each list is a subset of the next.
(define (lset<= same? . sets)
  (%check-sets 'lset<= same? sets)
  (%chained? (lambda (a b) (%subset? same? a b)) sets))

;; Whether lists have the same elements, in any order.
(define (lset= same? . sets)
  (%check-sets 'lset= same? sets)
  (%chained? (lambda (a b) (and (%subset? same? a b) (%subset? (lambda (y x) (same? x y)) b a)))
             sets))

;; A list with those of the items added that it lacks.
(define (lset-adjoin same? set . items)
  (%check-sets 'lset-adjoin same? (list set))
  (%adjoin-all same? set items))

;; The elements that are in any of the lists.
(define (lset-union same? . sets)
  (%check-sets 'lset-union same? sets)
  (%fold1 (lambda (set union)
            (if (or (null? union) (eq? set union)) set (%adjoin-all same? union set)))
          '()
          sets))

(define (%in-any same? sets)
  (lambda (x) (any (lambda (set) (%member-by same? x set)) sets)))

;; The elements of the first list that are in all the others.
(define (lset-intersection same? set . sets)
  (%check-sets 'lset-intersection same? (cons set sets))
  (%filter (lambda (x) (every (lambda (other) (%member-by same? x other)) sets)) set))

;; The elements of the first list that are in none of the others.
(define (lset-difference same? set . sets)
  (%check-sets 'lset-difference same? (cons set sets))
  (remove (%in-any same? sets) set))

;; The elements of the first list that are in no other, and the rest, as two values.
(define (lset-diff+intersection same? set . sets)
  (%check-sets 'lset-diff+intersection same? (cons set sets))
  (let-values (((common own) (partition (%in-any same? sets) set)))
    (values own common)))

;; The elements that are in an odd number of the lists.
(define (lset-xor same? . sets)
  (%check-sets 'lset-xor same? sets)
  (reduce (lambda (b a)
            (append-reverse (lset-difference same? a b) (lset-difference same? b a)))
          '()
          sets))

;; Like lset-union, but may reuse the pairs of its arguments.
(define lset-union! lset-union)
;; Like lset-intersection, but may reuse the pairs of its arguments.
(define lset-intersection! lset-intersection)
;; Like lset-difference, but may reuse the pairs of its arguments.
(define lset-difference! lset-difference)
;; Like lset-diff+intersection, but may reuse the pairs of its arguments.
(define lset-diff+intersection! lset-diff+intersection)
;; Like lset-xor, but may reuse the pairs of its arguments.
(define lset-xor! lset-xor)
