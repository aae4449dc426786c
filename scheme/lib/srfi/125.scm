;;; SRFI 125: intermediate hash tables.  They are the tables of SRFI 69, under more procedures.

(define (new-table who same options)
  (cond ((comparator? same) (table-for who same))
        ((and (pair? options) (procedure? (car options))) (%new-table who (list same (car options))))
        (else (%new-table who (list same)))))

(define-syntax value-at
  (syntax-rules () ((_ table position) (vector-ref (%table-entries table) (+ position 1)))))

(define (has? who table key) (>= (%position who table key) 0))

(define (walk who f table)
  (check who (procedure? f))
  (%fold-table who table (lambda (key value nothing) (f key value) nothing) (void)))

;; An empty table that compares by a comparator, or by an equality and perhaps a hash function.
(define (make-hash-table . options)
  (with-options 'make-hash-table options ((same equal?) . others)
    (new-table 'make-hash-table same others)))

;; An immutable table of the keys and values that follow the comparator.  No key may come twice.
(define (hash-table comparator . items)
  (let ((table (table-for 'hash-table comparator)))
    (for-each-entry 'hash-table items
                    (lambda (key value)
                      (let ((position (%position 'hash-table table key)))
                        (when (>= position 0) (%error 'hash-table "a key comes twice:" key))
                        (%table-add! table position key value))))
    (%set-table-mutable! table #f)
    table))

;; A table of the key and value that MAPPER gives for each seed, until STOP? holds.
(define (hash-table-unfold stop? mapper successor seed same . options)
  (let ((entries (unfold-entries 'hash-table-unfold stop? mapper successor seed))
        (table (new-table 'hash-table-unfold same options)))
    (for-each (lambda (entry) (basic-hash-table-set! table (car entry) (cdr entry))) entries)
    table))

;; A table of an association list, in which the first of equal keys wins.
(define (alist->hash-table alist . options)
  (%check-alist 'alist->hash-table alist)
  (with-options 'alist->hash-table options ((same equal?) . others)
    (let ((table (new-table 'alist->hash-table same others)))
      (for-each (lambda (entry) (adjoin! 'alist->hash-table table (car entry) (cdr entry))) alist)
      table)))

(define (adjoin! who table key value)
  (let ((position (%position who table key)))
    (when (< position 0) (%table-add! table position key value))))

;; Whether a table has KEY.
(define (hash-table-contains? table key) (has? 'hash-table-contains? table key))

;; Whether a table has no keys.
(define (hash-table-empty? table)
  (check 'hash-table-empty? (hash-table? table))
  (= (%table-size table) 0))

;; Whether two tables have the same keys, with values that are equal by a comparator.
(define (hash-table=? comparator a b)
  (check 'hash-table=? (comparator? comparator) (hash-table? a b))
  (and (= (%table-size a) (%table-size b))
       (not (hash-table-find (lambda (key value)
                               (hash-table-ref b key (lambda () #t)
                                               (lambda (other)
                                                 (not ((equality-of comparator) value other)))))
                             a
                             (lambda () #f)))))

;; Whether a table can be changed.
(define (hash-table-mutable? table)
  (check 'hash-table-mutable? (hash-table? table))
  (%table-mutable? table))

;; A new table with the same entries, which cannot be changed unless a second argument is true.
(define (hash-table-copy table . options)
  (with-options 'hash-table-copy options ((mutable? #f))
    (let ((copy (basic-hash-table-copy table)))
      (%set-table-mutable! copy (and mutable? #t))
      copy)))

;; The value of KEY, passed to SUCCESS if that is given; if there is none, the result of FAILURE.
(define hash-table-ref
  (case-lambda
    ((table key) (basic-hash-table-ref table key #f))
    ((table key failure) (basic-hash-table-ref table key failure))
    ((table key failure success)
     (check 'hash-table-ref (procedure? success))
     (let ((position (%position 'hash-table-ref table key)))
       (if (< position 0)
           (%missing 'hash-table-ref key failure)
           (success (value-at table position)))))))

(define (for-each-entry who items f)
  (unless (even? (length items)) (%error who "a key has no value:" (last items)))
  (do ((items items (cddr items))) ((null? items))
    (f (car items) (cadr items))))

;; Gives each key the value that follows it.
(define hash-table-set!
  (case-lambda
    ((table key value) (basic-hash-table-set! table key value))
    ((table . items)
     (check 'hash-table-set! (hash-table? table))
     (for-each-entry 'hash-table-set! items (cut basic-hash-table-set! table <> <>)))))

;; Removes the keys, and says how many of them were there.
(define hash-table-delete!
  (case-lambda
    ((table key)
     (let ((position (%position 'hash-table-delete! table key)))
       (if (< position 0) 0 (begin (%table-remove! table position) 1))))
    ((table . keys)
     (check 'hash-table-delete! (hash-table? table))
     (fold (lambda (key total) (+ total (hash-table-delete! table key))) 0 keys))))

;; The value of KEY, which is first set to the result of FAILURE if there is none.
(define (hash-table-intern! table key failure)
  (check 'hash-table-intern! (procedure? failure))
  (let ((position (%position 'hash-table-intern! table key)))
    (if (< position 0)
        (let ((value (failure))) (basic-hash-table-set! table key value) value)
        (value-at table position))))

;; Sets KEY to what F makes of the result of hash-table-ref.
(define hash-table-update!
  (case-lambda
    ((table key f) (basic-hash-table-update! table key f #f))
    ((table key f failure) (basic-hash-table-update! table key f failure))
    ((table key f failure success)
     (check 'hash-table-update! (hash-table? table) (procedure? f failure success))
     (basic-hash-table-set! table key (f (hash-table-ref table key failure success))))))

;; Removes the oldest entry, and gives its key and value.
(define (hash-table-pop! table)
  (check 'hash-table-pop! (hash-table? table))
  (when (= (%table-size table) 0) (%wrong 'hash-table-pop! "a table that is not empty" table))
  (let* ((position (%table-skip (%table-entries table) 1))
         (key (vector-ref (%table-entries table) position))
         (value (value-at table position)))
    (%table-remove! table position)
    (values key value)))

;; Removes every entry.
(define (hash-table-clear! table)
  (check 'hash-table-clear! (hash-table? table))
  (do () ((= (%table-size table) 0)) (hash-table-pop! table)))

;; Two lists: the keys, and their values.
(define (hash-table-entries table)
  (check 'hash-table-entries (hash-table? table))
  (values (hash-table-keys table) (hash-table-values table)))

;; The first true result of F on a key and its value, or else the result of FAILURE.
(define (hash-table-find f table failure)
  (check 'hash-table-find (procedure? f failure) (hash-table? table))
  (or (any-in-table f table) (failure)))

;; How many keys and their values satisfy F.
(define (hash-table-count f table)
  (check 'hash-table-count (procedure? f))
  (%fold-table 'hash-table-count table (lambda (key value total) (if (f key value) (+ total 1) total))
               0))

(define (map-entries who f table)
  (reverse (%fold-table who table (lambda (key value results) (cons (f key value) results)) '())))

(define (mapped f table make-empty)
  (check 'hash-table-map (procedure? f))
  (let* ((entries (map-entries 'hash-table-map (lambda (key value) (cons key (f value))) table))
         (result (make-empty)))
    (for-each (lambda (entry) (basic-hash-table-set! result (car entry) (cdr entry))) entries)
    result))

;; A table with the same keys, and what F makes of each value.
(define hash-table-map
  (case-lambda
    ((f table) (mapped f table (lambda () (hash-table-empty-copy table))))
    ((f comparator table) (mapped f table (lambda () (table-for 'hash-table-map comparator))))))

;; Calls F on each key and its value.  The table may come first.
(define (hash-table-for-each f table)
  (if (hash-table? f) (walk 'hash-table-for-each table f) (walk 'hash-table-for-each f table)))

;; Sets each key to what F makes of it and its value.
(define (hash-table-map! f table)
  (check 'hash-table-map! (procedure? f))
  (walk 'hash-table-map! (lambda (key value) (basic-hash-table-set! table key (f key value))) table))

;; The list of what F makes of each key and its value.
(define (hash-table-map->list f table)
  (check 'hash-table-map->list (procedure? f))
  (map-entries 'hash-table-map->list f table))

;; Folds (F key value state) over a table, which may also come first as in SRFI 69.
(define (hash-table-fold f initial table)
  (if (hash-table? f) (basic-hash-table-fold f initial table) (basic-hash-table-fold table f initial)))

(define (prune! who f table)
  (check who (procedure? f))
  (walk who (lambda (key value) (when (f key value) (basic-hash-table-delete! table key))) table))

;; Removes each key that, with its value, satisfies F.
(define (hash-table-prune! f table) (prune! 'hash-table-prune! f table))

;; An empty table that compares as TABLE does.
(define (hash-table-empty-copy table)
  (check 'hash-table-empty-copy (hash-table? table))
  (%new-table 'hash-table-empty-copy (list (%table-equivalence table) (%table-hash table))))

;; Adds to A the entries of B whose keys it lacks, and gives A.
(define (hash-table-union! a b)
  (check 'hash-table-union! (hash-table? a))
  (walk 'hash-table-union! (cut adjoin! 'hash-table-union! a <> <>) b)
  a)

;; Removes from A the keys that B lacks, and gives A.
(define (hash-table-intersection! a b)
  (check 'hash-table-intersection! (hash-table? b))
  (prune! 'hash-table-intersection! (lambda (key value) (not (has? 'hash-table-intersection! b key))) a)
  a)

;; Removes from A the keys that B has, and gives A.
(define (hash-table-difference! a b)
  (check 'hash-table-difference! (hash-table? b))
  (prune! 'hash-table-difference! (lambda (key value) (has? 'hash-table-difference! b key)) a)
  a)

;; Leaves in A the entries whose keys only one of the tables has, and gives A.
(define (hash-table-xor! a b)
  (check 'hash-table-xor! (hash-table? a))
  (walk 'hash-table-xor!
        (lambda (key value) (when (= (hash-table-delete! a key) 0) (basic-hash-table-set! a key value)))
        b)
  a)
