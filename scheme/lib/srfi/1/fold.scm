;;; SRFI 1: folding, unfolding, mapping and filtering.

;; Folds over the rows of several lists: F gets the list of their cars, and the result so far.
(define (%fold-rows who f result lists)
  (%shortest-length who lists)
  (let next ((lists lists) (result result))
    (let ((cars (%cars lists)))
      (if cars (next (%cdrs lists) (f cars result)) result))))

(define (%fold1 f result list)
  (if (pair? list) (%fold1 f (f (car list) result) (cdr list)) result))

(define (%fold2 f result list1 list2)
  (if (and (pair? list1) (pair? list2))
      (%fold2 f (f (car list1) (car list2) result) (cdr list1) (cdr list2))
      result))

(define (%fold-two who f result list1 list2)
  (%check-two-lists who list1 list2)
  (%fold2 f result list1 list2))

(define (%spreading f)
  (lambda (row result) (apply f (append row (list result)))))

;; Combines the elements of lists from the left. The procedure takes the result so far last.
(define fold
  (case-lambda
    ((f initial list)
     (%check-procedure 'fold f)
     (%check-list 'fold list)
     (%fold1 f initial list))
    ((f initial list1 list2)
     (%check-procedure 'fold f)
     (%fold-two 'fold f initial list1 list2))
    ((f initial list . lists)
     (%check-procedure 'fold f)
     (%fold-rows 'fold (%spreading f) initial (cons list lists)))))

;; Combines the elements of lists from the right. The procedure takes the result so far last.
(define fold-right
  (case-lambda
    ((f initial list)
     (%check-procedure 'fold-right f)
     (%check-list 'fold-right list)
     (%fold1 f initial (reverse list)))
    ((f initial list1 list2)
     (%check-procedure 'fold-right f)
     (%check-two-lists 'fold-right list1 list2)
     (do ((list1 list1 (cdr list1))
          (list2 list2 (cdr list2))
          (back1 '() (cons (car list1) back1))
          (back2 '() (cons (car list2) back2)))
         ((not (and (pair? list1) (pair? list2))) (%fold2 f initial back1 back2))))
    ((f initial list . lists)
     (%check-procedure 'fold-right f)
     (%fold1 (%spreading f) initial (%fold-rows 'fold-right cons '() (cons list lists))))))

;; R6RS's fold, whose procedure takes the result so far first.
(define (fold-left f initial list . lists)
  (%check-procedure 'fold-left f)
  (cond ((null? lists)
         (%check-list 'fold-left list)
         (%fold1 (lambda (x result) (f result x)) initial list))
        ((null? (cdr lists))
         (%fold-two 'fold-left (lambda (x y result) (f result x y)) initial list (car lists)))
        (else (%fold-rows 'fold-left (lambda (row result) (apply f result row))
                          initial (cons list lists)))))

;; As %fold-rows, over the pairs themselves.  Their cdrs are taken first, so F may change them.
(define (%fold-tails who f result lists)
  (%shortest-length who lists)
  (let next ((lists lists) (result result))
    (if (%cars lists)
        (let ((tails (%cdrs lists)))
          (next tails (f lists result)))
        result)))

;; Like fold, over the tails of lists.
(define (pair-fold f initial list . lists)
  (%check-procedure 'pair-fold f)
  (%fold-tails 'pair-fold (%spreading f) initial (cons list lists)))

;; Like fold-right, over the tails of lists.
(define (pair-fold-right f initial list . lists)
  (%check-procedure 'pair-fold-right f)
  (%fold1 (%spreading f) initial (%fold-tails 'pair-fold-right cons '() (cons list lists))))

;; Like for-each, over the tails of lists.
(define (pair-for-each f list . lists)
  (%check-procedure 'pair-for-each f)
  (%fold-tails 'pair-for-each (lambda (tails result) (apply f tails) result) (void) (cons list lists)))

;; Like fold, starting from the first element. An empty list gives identity.
(define (reduce f identity list)
  (%check-procedure 'reduce f)
  (%check-list 'reduce list)
  (if (null? list) identity (%fold1 f (car list) (cdr list))))

;; Like fold-right, starting from the last element. An empty list gives identity.
(define (reduce-right f identity list)
  (%check-procedure 'reduce-right f)
  (%check-list 'reduce-right list)
  (reduce f identity (reverse list)))

;; Builds a list, first element first, from a series of seeds.
(define unfold
  (case-lambda
    ((stop? element successor seed) (unfold stop? element successor seed (lambda (seed) '())))
    ((stop? element successor seed tail)
     (%check-each 'unfold procedure? "a procedure" (list stop? element successor tail))
     (let next ((seed seed) (reversed '()))
       (if (stop? seed)
           (append-reverse reversed (tail seed))
           (let ((reversed (cons (element seed) reversed)))
             (next (successor seed) reversed)))))))

;; Builds a list, last element first, from a series of seeds.
(define unfold-right
  (case-lambda
    ((stop? element successor seed) (unfold-right stop? element successor seed '()))
    ((stop? element successor seed tail)
     (%check-each 'unfold-right procedure? "a procedure" (list stop? element successor))
     (let next ((seed seed) (result tail))
       (if (stop? seed)
           result
           (let ((result (cons (element seed) result)))
             (next (successor seed) result)))))))

(define (%map-as who f list lists)
  (cond ((null? lists)
         (%check-procedure who f)
         (%check-list who list)
         (%map1 f list))
        ((null? (cdr lists))
         (%check-procedure who f)
         (%check-two-lists who list (car lists))
         (%map2 f list (car lists)))
        (else (%map-lists who f (cons list lists)))))

;; Appends the lists that f gives for the elements of lists.
(define (append-map f list . lists) (%concatenate 'append-map (%map-as 'append-map f list lists)))
;; Like append-map, but may reuse the pairs of its arguments.
(define append-map! append-map)
;; Like map, with the calls made from left to right.
(define map-in-order map)

;; Like map, but may reuse the pairs of its arguments.
(define (map! f list . lists)
  (%check-list 'map! list)
  ;; F reads a copy, which is as it was if F returns again after the stores.
  (do ((rest list (cdr rest))
       (results (%map-as 'map! f (list-copy list) lists) (cdr results)))
      ((null? results) list)
    (set-car! rest (car results))))

;; Like map, without the results that are #f.
(define (filter-map f list . lists)
  (%filter (lambda (result) result) (%map-as 'filter-map f list lists)))

;; How many elements satisfy f.
(define (count f list . lists)
  (%check-procedure 'count f)
  (cond ((null? lists)
         (%check-list 'count list)
         (do ((list list (cdr list))
              (total 0 (if (f (car list)) (+ total 1) total)))
             ((not (pair? list)) total)))
        ((null? (cdr lists))
         (%fold-two 'count (lambda (x y total) (if (f x y) (+ total 1) total)) 0 list (car lists)))
        (else (%fold-rows 'count (lambda (row total) (if (apply f row) (+ total 1) total))
                          0 (cons list lists)))))

(define (%filter keep? list)
  (let next ((list list) (kept '()))
    (cond ((not (pair? list)) (reverse kept))
          ((keep? (car list)) (next (cdr list) (cons (car list) kept)))
          (else (next (cdr list) kept)))))

;; The elements that satisfy keep?.
(define (filter keep? list)
  (%check-procedure 'filter keep?)
  (%check-list 'filter list)
  (%filter keep? list))

;; The elements that do not satisfy drop?.
(define (remove drop? list)
  (%check-procedure 'remove drop?)
  (%check-list 'remove list)
  (%filter (lambda (x) (not (drop? x))) list))

;; The elements that satisfy in?, and the others, as two values.
(define (partition in? list)
  (%check-procedure 'partition in?)
  (%check-list 'partition list)
  (let next ((list list) (in '()) (out '()))
    (cond ((not (pair? list)) (values (reverse in) (reverse out)))
          ((in? (car list)) (next (cdr list) (cons (car list) in) out))
          (else (next (cdr list) in (cons (car list) out))))))

;; Like filter, but may reuse the pairs of its arguments.
(define filter! filter)
;; Like remove, but may reuse the pairs of its arguments.
(define remove! remove)
;; Like partition, but may reuse the pairs of its arguments.
(define partition! partition)
