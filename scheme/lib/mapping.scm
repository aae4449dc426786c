;;; The standard procedures that call a procedure on the elements of lists, vectors or strings.
;;;
;;; All go from left to right.  None changes a result after it could have been returned, so
;;; re-entering a continuation leaves earlier results as they were.  Plain recursion does that for
;;; free, and its depth is bounded only by the heap.

(define map
  (case-lambda
    ((f list)
     (%check-procedure 'map f)
     (%check-list 'map list)
     (%map1 f list))
    ((f list1 list2)
     (%check-procedure 'map f)
     (unless (and (list? list1) (list? list2)) (%shortest-length 'map (list list1 list2)))
     (%map2 f list1 list2))
    ((f list . lists) (%map-lists 'map f (cons list lists)))))

;; Two elements a frame halve the number of calls.
(define (%map1 f list)
  (if (pair? list)
      (let* ((first (f (car list)))
             (list (cdr list)))
        (if (pair? list)
            (let* ((second (f (car list)))
                   (list (cdr list)))
              (cons first (cons second (if (pair? list) (%map1 f list) '()))))
            (cons first '())))
      '()))

(define (%map2 f list1 list2)
  (if (and (pair? list1) (pair? list2))
      (let ((first (f (car list1) (car list2))))
        (cons first (%map2 f (cdr list1) (cdr list2))))
      '()))

(define (%map-lists who f lists)
  (%check-procedure who f)
  (%shortest-length who lists)
  (let next ((lists lists) (results '()))
    (let ((cars (%cars lists)))
      (if cars
          (next (%cdrs lists) (cons (apply f cars) results))
          (reverse results)))))

;; The car of each of LISTS, or #f if one has ended.
(define (%cars lists)
  (if (null? lists)
      '()
      (let ((rest (and (pair? (car lists)) (%cars (cdr lists)))))
        (and rest (cons (caar lists) rest)))))

(define (%cdrs lists)
  (if (null? lists) '() (cons (cdar lists) (%cdrs (cdr lists)))))

(define for-each
  (case-lambda
    ((f list)
     (%check-procedure 'for-each f)
     (%check-list 'for-each list)
     (do ((list list (cdr list))) ((not (pair? list)))
       (f (car list))))
    ((f list1 list2)
     (%check-procedure 'for-each f)
     (unless (and (list? list1) (list? list2)) (%shortest-length 'for-each (list list1 list2)))
     (do ((list1 list1 (cdr list1)) (list2 list2 (cdr list2)))
         ((not (and (pair? list1) (pair? list2))))
       (f (car list1) (car list2))))
    ((f . lists)
     (%check-procedure 'for-each f)
     (when (null? lists) (%error 'for-each "expected at least one list"))
     (%shortest-length 'for-each lists)
     (let next ((lists lists))
       (let ((cars (%cars lists)))
         (when cars
           (apply f cars)
           (next (%cdrs lists))))))))

(define member
  (case-lambda
    ((x list) (%member x list))
    ((x list same?)
     (%check-procedure 'member same?)
     (%check-list 'member list)
     (%member-by same? x list))))

(define (%member-by same? x list)
  (and (pair? list)
       (if (same? x (car list)) list (%member-by same? x (cdr list)))))

(define assoc
  (case-lambda
    ((key alist) (%assoc key alist))
    ((key alist same?)
     (%check-procedure 'assoc same?)
     (%check-list 'assoc alist)
     (let next ((rest alist))
       (cond ((not (pair? rest)) #f)
             ((not (pair? (car rest))) (%wrong 'assoc "a list of pairs" alist))
             ((same? key (caar rest)) (car rest))
             (else (next (cdr rest))))))))

;; The length of the shortest of some vectors or strings, and a procedure that applies F to their
;; elements at an index.
;; It is a macro so that SIZE and REF are inlined.
(define-syntax %in-step
  (syntax-rules ()
    ((_ who f sequences valid? what size ref)
     (begin
       (%check-procedure who f)
       (%check-each who valid? what sequences)
       (if (= (length sequences) 2)
           (let ((first (car sequences)) (second (cadr sequences)))
             (values (min (size first) (size second))
                     (lambda (i) (f (ref first i) (ref second i)))))
           (values (apply min (%map1 size sequences))
                   (lambda (i) (apply f (%map1 (lambda (each) (ref each i)) sequences)))))))))

(define (%vectors-in-step who f vectors)
  (%in-step who f vectors vector? "a vector" vector-length vector-ref))

(define (%strings-in-step who f strings)
  (%in-step who f strings string? "a string" string-length string-ref))

;; The vector of (F 0) ... (F (- COUNT 1)).  FILLED counts the stores, so a continuation that
;; returns to an index for a second time can tell, and goes on in a copy.
(define (%tabulate-vector count f)
  (let next ((i 0) (result (make-vector count)) (filled (cons 0 '())))
    (if (= i count)
        result
        (let ((value (f i)))
          (if (= i (car filled))
              (begin (vector-set! result i value)
                     (set-car! filled (+ i 1))
                     (next (+ i 1) result filled))
              (let ((copy (vector-copy result)))
                (vector-set! copy i value)
                (next (+ i 1) copy (cons (+ i 1) '()))))))))

(define (%count-up count f)
  (do ((i 0 (+ i 1))) ((= i count))
    (f i)))

(define vector-map
  (case-lambda
    ((f vector)
     (%check-procedure 'vector-map f)
     (unless (vector? vector) (%wrong 'vector-map "a vector" vector))
     (%tabulate-vector (vector-length vector) (lambda (i) (f (vector-ref vector i)))))
    ((f vector . vectors)
     (let-values (((count at) (%vectors-in-step 'vector-map f (cons vector vectors))))
       (%tabulate-vector count at)))))

(define vector-for-each
  (case-lambda
    ((f vector)
     (%check-procedure 'vector-for-each f)
     (unless (vector? vector) (%wrong 'vector-for-each "a vector" vector))
     (let ((count (vector-length vector)))
       (do ((i 0 (+ i 1))) ((= i count))
         (f (vector-ref vector i)))))
    ((f vector . vectors)
     (let-values (((count at) (%vectors-in-step 'vector-for-each f (cons vector vectors))))
       (%count-up count at)))))

(define (%tabulate-string count f)
  (vector->string
   (%tabulate-vector count
                     (lambda (i)
                       (let ((c (f i)))
                         (if (char? c) c (%wrong 'string-map "a character from the procedure" c)))))))

(define string-map
  (case-lambda
    ((f string)
     (%check-procedure 'string-map f)
     (unless (string? string) (%wrong 'string-map "a string" string))
     (%tabulate-string (string-length string) (lambda (i) (f (string-ref string i)))))
    ((f string . strings)
     (let-values (((count at) (%strings-in-step 'string-map f (cons string strings))))
       (%tabulate-string count at)))))

(define string-for-each
  (case-lambda
    ((f string)
     (%check-procedure 'string-for-each f)
     (unless (string? string) (%wrong 'string-for-each "a string" string))
     (let ((count (string-length string)))
       (do ((i 0 (+ i 1))) ((= i count))
         (f (string-ref string i)))))
    ((f string . strings)
     (let-values (((count at) (%strings-in-step 'string-for-each f (cons string strings))))
       (%count-up count at)))))
