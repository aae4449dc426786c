;;; SRFI 159: data laid out as code, within the width of the state.

;; How many operands stay on the first line of a form whose others are a body.
(define (header-size form)
  (case (car form)
    ((begin case-lambda) 0)
    ((define define-syntax define-values define-record-type lambda let* letrec letrec* let-values let*-values
      let-syntax letrec-syntax syntax-rules parameterize guard when unless case)
     1)
    ((do) 2)
    ((let) (if (and (pair? (cdr form)) (symbol? (cadr form))) 2 1))
    (else (and (any (cut starts-with? (symbol->string (car form)) <>) '("call-with-" "with-"))
               (= (length form) 3)
               1))))

(define (starts-with? s prefix)
  (and (> (string-length s) (string-length prefix)) (string=? (substring s 0 (string-length prefix)) prefix)))

;; A datum label, with the datum that it stands before, or with #f if it refers to one.
(define-record-type label
  (make-label text datum)
  label?
  (text label-text)
  (datum label-datum))

;; X as a tree, with labels where `written' has them.
(define (without-cycles x)
  (let ((marks (cycles x)) (count 0))
    (define (parts x) (if (pair? x) (let ((first (walk (car x)))) (cons first (walk (cdr x)))) (elements x)))
    (define (elements x) (list->vector (map-in-order walk (vector->list x))))
    (define (walk x)
      (let ((mark (hash-table-ref/default marks x #f)))
        (cond ((not mark) x)
              ((symbol? mark) (parts x))
              ((number? mark) (make-label (format "#~a#" mark) #f))
              (else (let ((text (format "#~a=" count)))
                      (hash-table-set! marks x count)
                      (set! count (+ count 1))
                      (make-label text (parts x)))))))
    (walk x)))

;; The text and the datum of a quotation or a label, as a pair.
(define (prefixed x)
  (if (label? x)
      (and (label-datum x) (cons (label-text x) (label-datum x)))
      (let ((entry (and (pair? x) (pair? (cdr x)) (null? (cddr x))
                        (assq (car x) '((quote . "'") (quasiquote . "`") (unquote . ",") (unquote-splicing . ",@"))))))
        (and entry (cons (cdr entry) (cadr x))))))

(define (opener x) (if (vector? x) "#(" "("))
(define (elements-of x) (if (vector? x) (vector->list x) x))
(define (compound? x) (or (pair? x) (vector? x) (prefixed x)))

;; X on one line.
(define (flat x)
  (cond ((prefixed x) => (lambda (parts) (each (car parts) (fn () (flat (cdr parts))))))
        ((compound? x)
         (each (opener x) (joined/dot flat (lambda (end) (each ". " (flat end))) (elements-of x) " ") ")"))
        ((label? x) (each (label-text x)))
        (else (written x))))

;; The columns that FORMATTER takes, or #f if that is more than ROOM.  It is run no further than that.
(define (size-within room formatter state)
  (call/cc (lambda (return)
             (let ((size 0))
               (divert formatter state
                       (lambda (s)
                         (set! size (+ size (width-of state s)))
                         (when (> size room) (return #f))))
               size))))

(define (room-from column state) (- (variable state 'width) column))
(define (new-line column) (each nl (make-string column #\space)))

;; Here and below, CLOSERS is the number of brackets that will follow on the same line.
(define (fits? formatter closers state)
  (size-within (room-from (+ (column-of state) closers) state) formatter state))

;; ITEMS, which may be dotted or endless but not empty, with GAP between them.
(define (spread items gap closers)
  (fn ()
    (cond ((not (pair? items)) (each ". " (laid-out items closers)))
          ((null? (cdr items)) (laid-out (car items) closers))
          (else (each (laid-out (car items) 0) gap (spread (cdr items) gap closers))))))

(define (stacked items closers) (fn (col) (spread items (new-line col) closers)))

(define (laid-out x closers)
  (given state
    (cond ((or (not (compound? x)) (equal? x '#()) (fits? (flat x) closers state)) (flat x))
          ((prefixed x) => (lambda (parts) (each (car parts) (laid-out (cdr parts) closers))))
          ((and (list? x) (symbol? (car x)) (pair? (cdr x))) (each (form x (+ closers 1) state) ")"))
          (else (let ((items (elements-of x)) (closers (+ closers 1)))
                  (each (opener x) (given state (or (table items closers state) (stacked items closers))) ")"))))))

;; Operands go below a name that is longer than this, unless the first of them fits beside it.
(define longest-short-name 4)

;; A list that starts with a symbol, without its closing bracket.
(define (form x closers state)
  (let ((size (header-size x)) (start (each "(" (written (car x)))))
    (cond ((and size (< size (length (cdr x))))
           (let* ((header (take (cdr x) size))
                  (one-line (each start (joined/prefix flat header " ")))
                  (gap (new-line (+ (column-of state) 2))))
             (each (cond ((or (null? header) (fits? one-line 0 state)) one-line)
                         ((eq? (car x) 'do) (each start " " (stacked header 0)))
                         (else (each start " " (spread header " " 0))))
                   gap
                   (spread (drop (cdr x) size) gap closers))))
          ((or (<= (string-length (symbol->string (car x))) longest-short-name)
               (fits? (each start " " (flat (cadr x))) (if (null? (cddr x)) closers 0) state))
           (each start " " (stacked (cdr x) closers)))
          (else (each "(" (stacked x closers))))))

;; ITEMS in columns of one width, or #f unless they are data and two of them fit on a line.
(define (table items closers state)
  (define (code? x) (and (pair? x) (or (symbol? (car x)) (and (pair? (car x)) (symbol? (caar x))))))
  (let* ((inside (column-of state))
         (room (room-from inside state))
         (sizes (and (list? items) (not (any code? items))
                     (map (lambda (x) (size-within (quotient (- room 1) 2) (flat x) state)) items))))
    (and sizes
         (every values sizes)
         (let* ((pitch (+ (fold max 0 sizes) 1)) (across (quotient (+ room 1) pitch)) (count (length items)))
           (define (starts-line? i size)
             (let ((place (remainder i across)))
               (or (= place 0) (and (= i (- count 1)) (> (+ (* place pitch) size closers) room)))))
           (each-in-list
            (map (lambda (x before size i)
                   (each (cond ((= i 0) nothing)
                               ((starts-line? i size) (new-line inside))
                               (else (make-string (- pitch before) #\space)))
                         (flat x)))
                 items (cons 0 sizes) sizes (iota count)))))))

;; Writes X indented as code, with data in columns, and ends the line.
(define (pretty x) (fn () (pretty-simply (without-cycles x))))

;; As pretty, but follows a cycle for ever.
(define (pretty-simply x) (each (laid-out x 0) nl))
