;;; Chez Scheme 9.5 prints the same.
(import (chezscheme))

(define-record-type point (fields x) (protocol #f))
(define-record-type spot (parent point) (fields y) (protocol (cdr '(0 . #f))))
(define-syntax (twice form) (syntax-case form () ((_ e) #'(list e e))))
(printf "~a~%" (let ((x 1)) (define-syntax (it form) #'x) (twice it)))
(printf "~a ~s~%" (point-x (make-spot 1 2)) (list (andmap add1 (iota 3)) (atom? 'a) (unbox (box (ash 1 4)))))
(fprintf (current-output-port) "~a~%"
         (guard (e ((error? e) (condition-who e))) (errorf 'here "~a" (call/1cc (lambda (k) (k 1))))))

;; It is R6RS code.
(define (later) (list (thrice 1) (record-type-name (record-type-descriptor dot))))
(define-syntax thrice (syntax-rules () ((_ x) (list x x x))))
(define-record-type dot)
(define-syntax pairs (syntax-rules () ((_ (a ...) ((b ...) ...)) '(((a b) ...) ...))))
(printf "~s~%" (list (later) (pairs (x y) ((1 2) (3 4))) `((unquote 1 2) (unquote) 3)))

(printf "~s~%" (list (equal? (box 1) (box 1)) (equal? (box 1) (box 2))
                     (= (equal-hash (box "a")) (equal-hash (box "a")))))
(printf "~s~%" (list (fx= 1 1) (fx< 1 2 2) (fl>= 1.0 0.5) (fx1+ 1) (fx1- 1) (fxsll 1 4) (fxsra -8 1)
                     (fxsrl -1 1) (fxsrl -1 0) (fx/ -7 2) (fxmodulo -7 2) (fxlogor 1 4) (isqrt 17)
                     (logtest 5 2) (logbit? 2 5) (most-positive-fixnum) (char- #\a #\A)))
(printf "~s~%" (list (enumerate '(a b)) (remove! "a" (list "a" "b")) (merge < '(1 3) '(2))
                     (sort! < (list 2 1)) (gensym? (gensym)) (gensym? 'a) (command-line-arguments)))
(let ((table (make-eq-hashtable)) (text (make-string 4 #\-)))
  (eq-hashtable-set! table 'a 1)
  (putprop 'a 'b 2)
  (string-copy! "abc" 1 text 2 2)
  (printf "~s~%" (list (hashtable-values table) (getprop 'a 'b) (getprop 'a 'c) text)))
(printf "~s~%" (list (file-directory? ".") (file-regular? ".") (file-regular? "chez.scm")
                     (file-directory? "absent") (and (member "chez.scm" (directory-list ".")) #t)))
(for-each (lambda (path)
            (printf "~s~%" (map (lambda (part) (part path))
                                (list values path-first path-rest path-parent path-last path-root
                                      path-extension path-absolute?))))
          '("" "a.b" "/" "a/" "/a/b.c.d" "a/.x" ".." "a/.." "a.b/c" "~" "a." "a//b" "//a"))
