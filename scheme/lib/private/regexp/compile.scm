;;; SRFI 115: from SREs and strings to regexps.

(define-record-type %regexp
  (make-regexp matcher names %shown)
  regexp?
  (%shown sre-of)
  (matcher matcher-of)
  (names names-of))

;; The engines recurse over a pattern.
(define deepest-sre 250)
(define most-sre-parts 1000000)

;; A copy of SRE in which a regexp is an SRE again, and a character set is what SET->PART makes of it.
(define (copy-sre sre set->part)
  (define parts 0)
  (let copy ((sre sre) (depth 0))
    (set! parts (+ parts 1))
    (cond ((> parts most-sre-parts) (%error 'regexp "the pattern is too large"))
          ((> depth deepest-sre) (%error 'regexp "the pattern is nested more deeply than" deepest-sre))
          ((string? sre) (string-copy sre))
          ((list? sre) (map (lambda (part) (copy part (+ depth 1))) sre))
          ((char-set? sre) (set->part sre))
          ((regexp? sre) (copy `(w/case (w/unicode ,(sre-of sre))) depth))
          ((or (pair? sre) (vector? sre)) (%error 'regexp "not an SRE:" sre))
          (else sre))))

;; A loop that passes the same SRE or string to each search compiles it once.
(define by-sre (make-hash-table equal?))
(define by-string (make-hash-table equal?))

;; The shares of the entries add up to at most 1, unless the newest one's alone is more.
(define least-share (/ 1.0 512))
(define shares-taken 0)

(define (remember! table key re)
  (let ((share (max least-share (%remembered-share (list key (sre-of re) (matcher-of re))))))
    (when (> (+ shares-taken share) 1)
      (%clear-table! 'regexp by-sre)
      (%clear-table! 'regexp by-string)
      (set! shares-taken 0))
    (set! shares-taken (+ shares-taken share))
    (hash-table-set! table key re)
    re))

;; The regexp for an SRE.
(define (regexp re)
  (cond ((regexp? re) re)
        ((hash-table-ref/default by-sre re #f))
        (else
         (let ((key (copy-sre re edges-of)))
           (or (hash-table-ref/default by-sre key #f)
               (let ((compiled (%compile-sre key)))
                 (remember! by-sre key (make-regexp (car compiled) (cdr compiled)
                                                    (copy-sre re char-set->sre)))))))))

;; The regexp for a quasiquoted sequence of SREs.
(define-syntax rx
  (syntax-rules ()
    ((_ sre ...) (regexp `(: sre ...)))))

;; Whether regexp accepts an object.
(define (valid-sre? object)
  (guard (problem ((error-object? problem) #f))
    (regexp? (regexp object))))

;; An SRE that matches what a regexp does.
(define (regexp->sre re)
  (copy-sre (sre-of (regexp re)) char-set->sre))

;; An SRE that lists the ranges of a character set.
(define (char-set->sre set)
  (check 'char-set->sre (char-set? set))
  (let next ((edges (vector->list (edges-of set))) (ends '()))
    (if (null? edges)
        `(/ ,(list->string (reverse ends)))
        (next (cddr edges) (cons* (integer->char (- (cadr edges) 1)) (integer->char (car edges)) ends)))))

;; The SRE for a pattern in the usual string syntax, such as "[a-z]+(\\d*)".
(define (string->sre pattern) (%string->sre 'string->sre pattern))

;; The regexp for a pattern in the usual string syntax, such as "[a-z]+(\\d*)".
(define (string->regexp pattern)
  (check 'string->regexp (string? pattern))
  (or (hash-table-ref/default by-string pattern #f)
      (remember! by-string (string-copy pattern) (regexp (%string->sre 'string->regexp pattern)))))
