;;; SRFI 132: sorting, merging and selection.  Every sort is a stable merge sort.
;;;
;;; The order may return twice, through a continuation.  So nothing that a call of it leaves waiting
;;; is changed afterwards: each merge fills a vector of its own, and a procedure that works in place
;;; finds its answer first and then stores it.

;; The start and the end that the list BOUNDS gives, or leaves to default, within VECTOR.
(define (%range who vector bounds)
  (unless (vector? vector) (%wrong who "a vector" vector))
  (let* ((size (vector-length vector))
         (start (if (pair? bounds) (car bounds) 0))
         (end (if (and (pair? bounds) (pair? (cdr bounds))) (cadr bounds) size)))
    (when (> (length bounds) 2) (%error who "too many arguments:" (caddr bounds)))
    (unless (and (exact-integer? start) (exact-integer? end) (<= 0 start end size))
      (%wrong who (string-append "a range within 0 to " (number->string size)) (list start end)))
    (values start end)))

(define (%copy-range who less? vector bounds)
  (%check-procedure who less?)
  (let-values (((start end) (%range who vector bounds)))
    (vector-copy vector start end)))

;; A new vector of A from I to A-END merged with B from J to B-END.  If the order returns to a place
;; that is no longer vacant, the merge goes on in a copy.
(define (%merge-vectors less? a i a-end b j b-end)
  (let next ((to (make-vector (+ (- a-end i) (- b-end j)) %vacant)) (k 0) (i i) (j j))
    (cond ((and (< i a-end) (< j b-end))
           (let* ((x (vector-ref a i))
                  (y (vector-ref b j))
                  (second? (less? y x))
                  (to (if (eq? (vector-ref to k) %vacant) to (%vacant-from k to))))
             (cond (second? (vector-set! to k y) (next to (+ k 1) i (+ j 1)))
                   (else (vector-set! to k x) (next to (+ k 1) (+ i 1) j)))))
          ((< i a-end) (vector-set! to k (vector-ref a i)) (next to (+ k 1) (+ i 1) j))
          ((< j b-end) (vector-set! to k (vector-ref b j)) (next to (+ k 1) i (+ j 1)))
          (else to))))

(define %vacant (list 'vacant))

(define (%vacant-from k vector)
  (let ((copy (vector-copy vector)))
    (vector-fill! copy %vacant k)
    copy))

(define (%sorted-three less? x y z)
  (cond ((not (less? z y)) (vector x y z))
        ((less? z x) (vector z x y))
        (else (vector x z y))))

;; A new vector of two or more elements of ITEMS, sorted.
(define (%merge-sort less? items start end)
  (if (<= (- end start) 3)
      (let* ((x (vector-ref items start))
             (y (vector-ref items (+ start 1)))
             (swap? (less? y x))
             (low (if swap? y x))
             (high (if swap? x y)))
        (if (= (- end start) 2)
            (vector low high)
            (%sorted-three less? low high (vector-ref items (+ start 2)))))
      (let* ((middle (quotient (+ start end) 2))
             (a (%merge-sort less? items start middle))
             (b (%merge-sort less? items middle end)))
        (if (or (< (- end start) 8) (less? (vector-ref b 0) (vector-ref a (- middle start 1))))
            (%merge-vectors less? a 0 (- middle start) b 0 (- end middle))
            (vector-append a b)))))

;; The sorted elements of a vector that no one else has.
(define (%sort! less? vector)
  (if (cond ((or (eq? less? <) (eq? less? >)) (%sort-numbers! vector (eq? less? >)))
            ((or (eq? less? string<?) (eq? less? string>?))
             (%sort-strings! vector (eq? less? string>?)))
            (else #f))
      vector
      (vector-copy (if (< (vector-length vector) 2)
                       vector
                       (%merge-sort less? vector 0 (vector-length vector))))))

(define (%sort-list who less? list)
  (%check-procedure who less?)
  (%check-list who list)
  (vector->list (%sort! less? (list->vector list))))

;; A sorted copy of a list.
(define (list-sort less? list) (%sort-list 'list-sort less? list))
;; A sorted copy of a list, in which equal elements keep their order.
(define (list-stable-sort less? list) (%sort-list 'list-stable-sort less? list))
;; Like list-sort, but may reuse the pairs of its arguments.
(define list-sort! list-sort)
;; Like list-stable-sort, but may reuse the pairs of its arguments.
(define list-stable-sort! list-stable-sort)

;; A sorted copy of a vector, or of a range of it.
(define (vector-sort less? vector . bounds)
  (%sort! less? (%copy-range 'vector-sort less? vector bounds)))

;; Sorts a vector, or a range of it, in place.
(define (vector-sort! less? vector . bounds)
  (let ((sorted (%sort! less? (%copy-range 'vector-sort! less? vector bounds))))
    (vector-copy! vector (if (pair? bounds) (car bounds) 0) sorted)))

;; A sorted copy of a vector, in which equal elements keep their order.
(define vector-stable-sort vector-sort)
;; Sorts a vector in place. Equal elements keep their order.
(define vector-stable-sort! vector-sort!)

;; Sorts a sequence. Not in the SRFI, but in most Schemes, which disagree about its arguments' order.
(define (sort sequence less?)
  (cond ((and (procedure? sequence) (not (procedure? less?))) (sort less? sequence))
        ((vector? sequence) (%sort! less? (%copy-range 'sort less? sequence '())))
        (else (%sort-list 'sort less? sequence))))

;; Like sort, but it changes the sequence, which it returns.
(define (sort! sequence less?)
  (cond ((and (procedure? sequence) (not (procedure? less?))) (sort! less? sequence))
        ((vector? sequence)
         (vector-copy! sequence 0 (%sort! less? (%copy-range 'sort! less? sequence '())))
         sequence)
        (else (pair-for-each (lambda (pair sorted) (set-car! pair (car sorted)))
                             sequence
                             (%sort-list 'sort! less? sequence))
              sequence)))

;; Whether no element of a list is less than the one before.
(define (list-sorted? less? list)
  (%check-procedure 'list-sorted? less?)
  (%check-list 'list-sorted? list)
  (%chained? (lambda (x y) (not (less? y x))) list))

;; Whether no element of a vector is less than the one before.
(define (vector-sorted? less? vector . bounds)
  (%check-procedure 'vector-sorted? less?)
  (let-values (((start end) (%range 'vector-sorted? vector bounds)))
    (let next ((i (+ start 1)))
      (or (>= i end)
          (and (not (less? (vector-ref vector i) (vector-ref vector (- i 1))))
               (next (+ i 1)))))))

;; Merges two sorted lists.
(define (list-merge less? a b)
  (%check-sets 'list-merge less? (list a b))
  (let next ((a a) (b b) (merged '()))
    (cond ((null? a) (append-reverse merged b))
          ((null? b) (append-reverse merged a))
          ((less? (car b) (car a)) (next a (cdr b) (cons (car b) merged)))
          (else (next (cdr a) b (cons (car a) merged))))))

;; The pairs of ITEMS, each in a pair with its element.
(define (%with-pairs items)
  (if (pair? items) (cons (cons (car items) items) (%with-pairs (cdr items))) '()))

;; Links such pairs into a list, in their order.
(define (%relink! entries)
  (%fold1 (lambda (entry tail) (set-cdr! (cdr entry) tail) (cdr entry)) '() (reverse entries)))

(define (%by-car related?) (lambda (a b) (related? (car a) (car b))))

;; Like list-merge, but may reuse the pairs of its arguments.
(define (list-merge! less? a b)
  (%check-sets 'list-merge! less? (list a b))
  (%relink! (list-merge (%by-car less?) (%with-pairs a) (%with-pairs b))))

(define (%merged who less? a b bounds)
  (%check-procedure who less?)
  (let*-values (((a-bounds b-bounds) (split-at bounds (min 2 (length bounds))))
                ((i a-end) (%range who a a-bounds))
                ((j b-end) (%range who b b-bounds)))
    (vector-copy
     (%merge-vectors less? (vector-copy a i a-end) 0 (- a-end i) (vector-copy b j b-end) 0 (- b-end j)))))

;; Merges two sorted vectors into a new one.
(define (vector-merge less? a b . bounds) (%merged 'vector-merge less? a b bounds))

;; Merges two sorted vectors into the vector to.
(define (vector-merge! less? to a b . bounds)
  (let ((merged (%merged 'vector-merge! less? a b (if (pair? bounds) (cdr bounds) '())))
        (at (if (pair? bounds) (car bounds) 0)))
    (%check-count 'vector-merge! at)
    (%range 'vector-merge! to (list at (+ at (vector-length merged))))
    (vector-copy! to at merged)))

;; A list with only the first of each run of equal elements.
(define (list-delete-neighbor-dups same? items)
  (%check-sets 'list-delete-neighbor-dups same? (list items))
  (reverse (%fold1 (lambda (x kept) (if (and (pair? kept) (same? (car kept) x)) kept (cons x kept)))
                   '()
                   items)))

;; Like list-delete-neighbor-dups, but may reuse the pairs of its arguments.
(define (list-delete-neighbor-dups! same? items)
  (%check-sets 'list-delete-neighbor-dups! same? (list items))
  (%relink! (list-delete-neighbor-dups (%by-car same?) (%with-pairs items))))

(define (%without-neighbor-dups who same? vector bounds)
  (list->vector
   (list-delete-neighbor-dups same? (vector->list (%copy-range who same? vector bounds)))))

;; A vector with only the first of each run of equal elements.
(define (vector-delete-neighbor-dups same? vector . bounds)
  (%without-neighbor-dups 'vector-delete-neighbor-dups same? vector bounds))

;; Packs the first of each run of equal elements to the left, and gives their end.
(define (vector-delete-neighbor-dups! same? vector . bounds)
  (let ((kept (%without-neighbor-dups 'vector-delete-neighbor-dups! same? vector bounds))
        (start (if (pair? bounds) (car bounds) 0)))
    (vector-copy! vector start kept)
    (+ start (vector-length kept))))

;; Quickselect: ITEMS in an order that has at INDEX the element that sorting would put there, with
;; none greater before it and none less after it.  The pivots are random, but leave the program's own
;; source alone.
(define (%separated less? items index)
  (define state (%random-state (length items)))
  (let narrow ((items items) (index index) (before '()) (after '()))
    (let ((chosen (list-tail items (%random-integer state (length items)))))
      (let split ((rest items) (low '()) (same '()) (high '()))
        (cond ((null? rest)
               (let* ((start (length low)) (end (+ start (length same))))
                 (cond ((< index start) (narrow low index before (append same high after)))
                       ((>= index end) (narrow high (- index end) (append same low before) after))
                       (else (append-reverse before (append low same high after))))))
              ((eq? rest chosen) (split (cdr rest) low (cons (car rest) same) high))
              ((less? (car rest) (car chosen)) (split (cdr rest) (cons (car rest) low) same high))
              ((less? (car chosen) (car rest)) (split (cdr rest) low same (cons (car rest) high)))
              (else (split (cdr rest) low (cons (car rest) same) high)))))))

(define (%select! less? vector index start end)
  (let ((items (%separated less? (vector->list vector start end) (- index start))))
    (vector-copy! vector start (list->vector items))
    (vector-ref vector index)))

;; The element that sorting would put at index k. It may reorder the vector.
(define (vector-select! less? vector k . bounds)
  (%check-procedure 'vector-select! less?)
  (let-values (((start end) (%range 'vector-select! vector bounds)))
    (unless (and (exact-integer? k) (< -1 k (- end start)))
      (%wrong 'vector-select! "an index within the range" k))
    (%select! less? vector (+ start k) start end)))

;; Moves the k smallest elements of a vector to its front.
(define (vector-separate! less? vector k . bounds)
  (%check-procedure 'vector-separate! less?)
  (let-values (((start end) (%range 'vector-separate! vector bounds)))
    (unless (and (exact-integer? k) (<= 0 k (- end start)))
      (%wrong 'vector-separate! "a count within the range" k))
    (when (< k (- end start)) (%select! less? vector (+ start k) start end))
    (void)))

(define (%median who size ranked none mean)
  (define average (%optional who mean (lambda (low high) (/ (+ low high) 2))))
  (%check-procedure who average)
  (cond ((= size 0) none)
        ((odd? size) (ranked (quotient size 2)))
        (else (let* ((low (ranked (- (quotient size 2) 1)))
                     (high (ranked (quotient size 2))))
                (average low high)))))

;; The median of a vector, or none if it is empty.
(define (vector-find-median less? vector none . mean)
  (let ((items (vector->list (%copy-range 'vector-find-median less? vector '()))))
    (%median 'vector-find-median (vector-length vector)
             (lambda (k) (list-ref (%separated less? items k) k))
             none mean)))

;; Like vector-find-median, and leaves the vector sorted.
(define (vector-find-median! less? vector none . mean)
  (let ((sorted (%sort! less? (%copy-range 'vector-find-median! less? vector '()))))
    (vector-copy! vector 0 sorted)
    (%median 'vector-find-median! (vector-length vector) (lambda (k) (vector-ref vector k))
             none mean)))
