;;; Chez Scheme's procedures on numbers, lists, symbols, strings and tables.

;; A fixnum plus one.
(define (fx1+ a) (check 'fx1+ (fixnum? a)) (%rnrs:fx+ a 1))

;; A fixnum minus one.
(define (fx1- a) (check 'fx1- (fixnum? a)) (%rnrs:fx- a 1))

;; A fixnum shifted right by K bits, with zeros coming in.
(define (fxsrl a k)
  (check 'fxsrl (fixnum? a))
  (check-up-to 'fxsrl k (fixnum-width))
  (if (= k 0) a (ash (bitwise-and a (- (ash 1 (fixnum-width)) 1)) (- k))))

;; The square root of a natural number, rounded down.
(define (isqrt n)
  (check 'isqrt (count? n))
  (let-values (((root rest) (exact-integer-sqrt n))) root))

;; The difference between the codes of two characters.
(define (char- a b) (check 'char- (char? a b)) (- (char->integer a) (char->integer b)))

;; Whether X is not a pair.
(define (atom? x) (not (pair? x)))

;; The indices of a list.
(define (enumerate items) (check 'enumerate (list? items)) (iota (length items)))

;; Whether X is an uninterned symbol.
(define (gensym? x) (and (symbol? x) (not (%interned? x))))

;; A symbol's property, or else the default, or #f.
(define (getprop symbol key . options)
  (check 'getprop (symbol? symbol))
  (with-options 'getprop options ((default #f)) (get symbol key default)))

;; Copies COUNT characters from one string to another.
(define (copy-characters! from start to at count)
  (check 'string-copy! (count? start count))
  (string-copy! to at from start (+ start count)))

;; A vector of a hashtable's values.
(define (hashtable-values table)
  (check 'hashtable-values (hash-table? table))
  (list->vector (hash-table-values table)))
