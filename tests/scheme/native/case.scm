;; stress: 1000
;; Long case forms, which native code does by a table or a search. The expected output is Chez Scheme's.

(import (scheme base) (scheme write))

(define (by-number x)
  (case x
    ((0 1 2) 1) ((3) 2) ((-1 -2 4) 3) ((2 5) 4) ((1000 1152921504606846975) 5) ((-1152921504606846976) 6)
    (else 7)))

(define (by-character x)
  (case x
    ((#\a #\e #\i #\o #\u) 1) ((#\0 #\1 #\2 #\3) 2) ((#\x0 #\x10ffff) 3) ((#\a #\b) 4) (else 5)))

(define (by-symbol x)
  (case x
    ((a b c) 1) ((d) 2) ((e f) 3) ((g a) 4) ((h) 5) ((i j k l m n o p q r s t) 6) (else 7)))

(define (mixed x)
  (case x
    ((0 1 2 3 4) 1) ((a b c d e f g h) 2) ((#t ()) 3) ((#\a #\b #\c #\d #\e) 4) ((1e100 2.) 5) ((5) 6)
    (else 7)))

(define (mixed-in-clauses x)
  (case x
    ((0 a #\a) 1) ((b 1) 2) ((#\b 2 d) 3) ((97 #\x0 f) 4) ((a 0 #\u t) 5) ((-3 k #\3) 6) (else 7)))

(define keys
  (list 0 1 2 3 4 5 6 -1 -2 -3 97 999 1000 1152921504606846975 -1152921504606846976
        1152921504606846976 0. 2. 1e100 #\a #\b #\c #\u #\0 #\3 #\4 #\x0 #\x1 #\x10ffff
        'a 'b 'd 'f 'g 'h 't 'u (string->symbol "k") "a" '() #t #f '(a) '#(a) car))

(for-each (lambda (classify)
            (do ((i 0 (+ i 1))) ((= i 1000)) (for-each classify keys))
            (write (map classify keys))
            (newline))
          (list by-number by-character by-symbol mixed mixed-in-clauses))
