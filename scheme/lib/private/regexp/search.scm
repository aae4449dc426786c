;;; SRFI 115: searches, matches and replacements.

(define-record-type %regexp-match
  (make-match re string bounds)
  regexp-match?
  (re re-of)
  (string string-of)
  (bounds bounds-of))

;; The first match from FROM on, or one of all from START to END if FROM is #f.
(define (find-match re string start end from)
  (let ((bounds (%regexp-search (matcher-of re) string start end from)))
    (and bounds (make-match re string bounds))))

(define (match-start m) (vector-ref (bounds-of m) 0))
(define (match-end m) (vector-ref (bounds-of m) 1))

;; Binds START and END from the list BOUNDS, in which an end of #f is that of STRING.
(define-syntax with-text
  (syntax-rules ()
    ((_ who string (start end option ...) bounds body ...)
     (begin
       (check who (string? string))
       (with-options who bounds ((start 0) (given #f) option ...)
         (let ((end (or given (string-length string))))
           (check-bounds who start end (string-length string))
           body ...))))))

;; The match of a pattern with all of a string, or #f.
(define (regexp-matches re string . bounds)
  (with-text 'regexp-matches string (start end) bounds
    (find-match (regexp re) string start end #f)))

;; Whether a pattern matches all of a string.
(define (regexp-matches? re string . bounds)
  (with-text 'regexp-matches? string (start end) bounds
    (and (find-match (regexp re) string start end #f) #t)))

;; The first match of a pattern within a string, or #f.
(define (regexp-search re string . bounds)
  (with-text 'regexp-search string (start end) bounds
    (find-match (regexp re) string start end start)))

;; After an empty match, the search goes on from the next character.
(define (fold-matches re kons state string finish start end)
  (let next ((i start) (from start) (state state))
    (let ((m (and (<= from end) (find-match re string start end from))))
      (if m
          (next (match-end m)
                (if (= (match-start m) (match-end m)) (+ (match-end m) 1) (match-end m))
                (kons i m string state))
          (finish i #f string state)))))

(define (last-state i m string state) state)

;; Calls (kons i match string state) on each match, where i is the end of the one before.
(define (regexp-fold re kons state string . options)
  (with-options 'regexp-fold options ((finish last-state) . bounds)
    (check 'regexp-fold (procedure? kons finish))
    (with-text 'regexp-fold string (start end) bounds
      (fold-matches (regexp re) kons state string finish start end))))

;; The text between the matches that are not empty if BETWEEN?, and that of those matches if MATCHED?.
(define (pieces who re string bounds between? matched?)
  (with-text who string (start end) bounds
    ;; The state is where the text between begins, in front of the pieces so far.
    (define (add i m string state)
      (if (= (match-start m) (match-end m))
          state
          (let ((found (between state (match-start m))))
            (cons (match-end m) (if matched? (cons (submatch m 0) found) found)))))
    (define (between state end)
      (if between? (cons (substring string (car state) end) (cdr state)) (cdr state)))
    (define (finish i m string state)
      (reverse (if (and matched? (= (car state) end) (pair? (cdr state)))
                   (cdr state)
                   (between state end))))
    (fold-matches (regexp re) add (list start) string finish start end)))

;; The list of the matches in a string that are not empty.
(define (regexp-extract re string . bounds) (pieces 'regexp-extract re string bounds #f #t))

;; The list of the parts of a string that matches separate.
(define (regexp-split re string . bounds) (pieces 'regexp-split re string bounds #t #f))

;; The list of those parts and the matches, in turn.
(define (regexp-partition re string . bounds) (pieces 'regexp-partition re string bounds #t #t))

;; Adds to TEXTS, which are in reverse, what a match is replaced by.
(define (substitute who m replacement start end texts)
  (cond ((string? replacement) (cons replacement texts))
        ((eq? replacement 'pre) (cons (substring (string-of m) start (match-start m)) texts))
        ((eq? replacement 'post) (cons (substring (string-of m) (match-end m) end) texts))
        ((procedure? replacement)
         (let ((text (replacement m)))
           (check who (string? text))
           (cons text texts)))
        ((list? replacement)
         (fold (lambda (part texts) (substitute who m part start end texts)) texts replacement))
        (else (cons (or (submatch m (field-index who m replacement)) "") texts))))

(define (join-reversed texts) (apply string-append (reverse texts)))

;; A copy of a string with one match replaced: the first, unless a count says how many to pass.
(define (regexp-replace re string replacement . options)
  (with-text 'regexp-replace string (start end (count 0)) options
    (check 'regexp-replace (count? count))
    (let ((re (regexp re)))
      (let next ((from start) (count count))
        (let ((m (and (<= from end) (find-match re string start end from))))
          (cond ((not m) (substring string start end))
                ((> count 0) (next (max (match-end m) (+ (match-start m) 1)) (- count 1)))
                (else (join-reversed
                       (substitute 'regexp-replace m (list 'pre replacement 'post) start end '())))))))))

;; A copy of a string with every match replaced.
(define (regexp-replace-all re string replacement . bounds)
  (with-text 'regexp-replace-all string (start end) bounds
    (define (add i m string texts)
      (substitute 'regexp-replace-all m replacement start end
                  (cons (substring string i (match-start m)) texts)))
    (define (finish i m string texts) (join-reversed (cons (substring string i end) texts)))
    (fold-matches (regexp re) add '() string finish start end)))

(define (check-match who m)
  (unless (regexp-match? m) (%wrong who "a match" m)))

;; The number of a submatch.  Of several with one name, it is the first that has matched.
(define (field-index who m field)
  (check-match who m)
  (or (if (exact-integer? field)
          (and (<= 0 field) (< (* 2 field) (vector-length (bounds-of m))) field)
          (let next ((names (names-of (re-of m))) (i 1) (unmatched #f))
            (cond ((null? names) unmatched)
                  ((not (and field (eq? (car names) field))) (next (cdr names) (+ i 1) unmatched))
                  ((vector-ref (bounds-of m) (* 2 i)) i)
                  (else (next (cdr names) (+ i 1) i)))))
      (%wrong who "the number or the name of a submatch" field)))

(define (submatch m i)
  (let ((start (vector-ref (bounds-of m) (* 2 i))))
    (and start (substring (string-of m) start (vector-ref (bounds-of m) (+ (* 2 i) 1))))))

;; How many submatches the pattern of a match has.
(define (regexp-match-count m)
  (check-match 'regexp-match-count m)
  (length (names-of (re-of m))))

;; The text of a submatch, by number or by name, or #f if it took no part.  Number 0 is the whole.
(define (regexp-match-submatch m field)
  (submatch m (field-index 'regexp-match-submatch m field)))

;; The index at which a submatch starts, or #f.
(define (regexp-match-submatch-start m field)
  (let ((i (field-index 'regexp-match-submatch-start m field)))
    (vector-ref (bounds-of m) (* 2 i))))

;; The index at which a submatch ends, or #f.
(define (regexp-match-submatch-end m field)
  (let ((i (field-index 'regexp-match-submatch-end m field)))
    (vector-ref (bounds-of m) (+ (* 2 i) 1))))

;; The list of the text of a match and those of its submatches.
(define (regexp-match->list m)
  (check-match 'regexp-match->list m)
  (do ((i (length (names-of (re-of m))) (- i 1))
       (texts '() (cons (submatch m i) texts)))
      ((< i 0) texts)))
