;;; Strings, bytevectors, pointers, structures and finalisers.
(import (mscheme c))
(include "../support/check.scm")

(define-c (strlen strchr memchr memset frexp latin point shape flags node number big
           make_point norm scale area make_big last_of length_of name_of read_flags opaque
           make_opaque drop_opaque dropped split strtol rest_of start_at sum_bytes outer)
  "unsigned long strlen(const char *text) __attribute__((nonnull(1)));
   long strtol(const char *, char **, int);
   char *strchr(const char *, int);
   void *memchr(const void *, int, unsigned long), *memset(void *, int, unsigned long);
   void *malloc(unsigned long), free(void *);
   double frexp(double, int *exponent);
   const char *latin(void) { return \"\\xe4\"; }
   typedef struct { double x, y; } point;
   struct shape { char name[8]; point corners[2]; union { int id; float weight; }; };
   struct flags { unsigned low : 3; int middle : 9; _Bool on : 1; unsigned long high : 50; };
   struct node { char *name; struct node *next; };
   union number { unsigned whole; unsigned char bytes[4]; };
   struct big { _Alignas(64) long items[100]; };
   point make_point(double x, double y) { return (point){x, y}; }
   double norm(point p) { return p.x * p.x + p.y * p.y; }
   void scale(point *p, double by) { p->x *= by, p->y *= by; }
   double area(const struct shape *s) { return s->corners[1].x * s->corners[1].y; }
   struct big make_big(long n) { return (struct big){.items[99] = n}; }
   long last_of(int first, struct big b) { return first + b.items[99]; }
   int length_of(struct node *n) { return n ? strlen(n->name) + length_of(n->next) : 0; }
   const char *name_of(struct node n) { return n.name; }
   long read_flags(struct flags f) { return f.on ? f.low + f.middle + (long)f.high : 0; }
   struct node rest_of(const char *text) { return (struct node){(char *)text + 1}; }
   void start_at(struct node *n, const char *text) { n->name = (char *)text; }
   __attribute__((nonnull)) long sum_bytes(_Bool all, const char *a, const char *b) {
     long sum = 0;
     while (*a) sum += *a++ & 255;
     while (all && *b) sum += *b++ & 255;
     return sum;
   }
   struct outer { char pad; struct { short low, high; } in; };
   #define outer_high in.high
   struct opaque *make_opaque(void) { return malloc(1); }
   int dropped;
   void drop_opaque(struct opaque *it) { free(it), dropped++; }
   void split(int n, int *tens, const char **word) { *tens = n / 10, *word = \"done\"; }")

(define (check-arguments)
  (check (list (strlen "") (strlen "λx") (strlen (bytevector 65 66 0))) (0 3 2))
  (check (list (sum_bytes #t "a" "λ") (sum_bytes #f "\x7f;\x80;" "b")) (490 449))
  (check (map (lambda (n) (strlen (make-string n #\λ))) '(511 512 1023 1024)) (1022 1024 2046 2048))
  (check (map (lambda (n) (strlen (make-string n #\a))) '(1023 1024)) (1023 1024))
  (check-error (strlen #f) "strlen: argument 1 (text): it is declared nonnull")
  (check-error (sum_bytes #f "" #f) "sum_bytes: argument 3 (b): it is declared nonnull")
  ;; The copy of a string lasts while a result, or an object that was passed with it, points into it.
  (check (let ((end (c-new "char *")) (filled (c-new node)) (returned (rest_of "returned")))
           (strtol "12 and the rest" end 10)
           (start_at filled "filled")
           (gbc)
           (strtol "34 something else" #f 10)
           (list (c-ref end) (c-ref filled 'name) (c-ref returned 'name)))
         (" and the rest" "filled" "eturned"))
  (check (list (strchr "a=λ" 61) (strchr "a" 61)) ("=λ" #f))
  (check-error (strlen "a\x0;b") "strlen: argument 1 (text): expected a string without a null")
  (check-error (strlen 'a) "strlen: argument 1 (text): expected a string, a pointer to char, a bytevector or #f")
  (check-error (memset "text" 0 1) "memset: argument 1 (void *): expected a pointer to void, a bytevector")
  (check (let ((bytes (make-bytevector 3 1))) (memset bytes 9 2) bytes) #u8(9 9 1))
  (check (let* ((e (c-new 'int)) (m (frexp 48 e))) (list m (c-ref e))) (0.75 6))
  (check (let ((e (make-bytevector 4))) (frexp 48 e) e) #u8(6 0 0 0))
  (check-error (frexp 48 (bytevector 0)) "frexp: argument 2 (exponent): expected a pointer, or a")
  (check-error (frexp 48 (c-new 'long)) "frexp: argument 2 (exponent): expected a pointer to int")
  (check-error (scale (c-new node) 2) "scale: argument 1 (p): expected a pointer to point")
  (check-error (let ((p (c-new point))) (c-release! p) (scale p 2))
               "scale: argument 1 (p): the pointer has been released")
  (check (let ((p (make_point 3 4))) (scale p 2) (list (c-ref p 'x) (norm p))) (6. 100.))
  ;; A result that points into an argument follows it, and keeps it alive.
  (check (let ((found (memchr (bytevector 1 2 3 4) 3 4))) (gbc) (c->bytevector found 2)) #u8(3 4))
  (check (let ((found (memchr (c-array 'char "hello") 108 5))) (gbc) (c->string found)) "llo"))

(check-arguments)
(let ((e (c-new 'int)) (p (c-new point)) (bytes (bytevector 0)))
  (do ((n 0 (+ n 1))) ((= n 60))
    (strtol "" #f 10) (start_at (c-new node) "") (sum_bytes #t "" "")
    (strlen bytes) (strchr bytes 0) (memset bytes 0 1) (memchr bytes 0 1) (frexp 1 e) (scale p 1)))
(check-arguments)

(check-error (latin) "latin: the result: the text is not UTF-8")
(check (let ((tens (c-new 'int)) (word (c-new "const char *")))
         (split 47 tens word)
         (list (c-ref tens) (c-ref word)))
       (4 "done"))

;; Fields.
(define s (c-new shape 'name "square" 'corners (list (make_point 0 0) (make_point 2 3)) 'weight 1))
(check (list (c->string (c-ref s 'name)) (c-ref s 'corners 1 'y) (area s) (c-ref s 'id))
       ("square" 3. 6. #x3f800000))
(check (begin (c-set! s 'corners 1 (make_point 5 5)) (c-set! (c-ref s 'corners) 1 'x 2) (area s)) 10.)
(check-error (c-ref s 'corners 2) "c-ref: expected an index below 2")
(check-error (c-ref s 'size) "c-ref: expected a field of struct shape (name, corners, id, weight)")
(check-error (c-ref s 1 'id) "c-ref: 4 bytes at this place are outside the object")
(check-error (c-ref (c-array 'int 3) -1) "c-ref: 4 bytes at this place are outside")
(check-error (c-set! s 'name "rectangle") "c-set!: name: expected at most 8 elements")
(check (c->string (c-ref s 'name)) "square")
(check (c-ref (c-new number 'bytes '(1 2)) 'whole) 513)
(check (let ((it (c-new outer 'outer_high 5))) (list (c-ref it 'in 'high) (c-ref it 'outer_high))) (5 5))
(check (begin (frexp 48 (c-pointer-at s 'id)) (c-ref s 'id)) 6)
(check (last_of 1 (make_big 8)) 9)
(check (modulo (c-address (c-new big)) 64) 0)

(define f (c-new flags 'low 7 'middle -256 'on #t 'high (expt 2 49)))
(check (map (lambda (name) (c-ref f name)) '(low middle on high)) (7 -256 #t 562949953421312))
(check-error (c-pointer-at f 'low) "c-pointer-at: a bit-field has no address")
(check (read_flags f) 562949953421063)
(check-error (c-set! f 'low 8) "c-set!: low: expected an exact integer from 0 to 7")

;; What Scheme stores a pointer to lasts as long as the object that it is stored in.
(define chain (c-new node 'name "first" 'next (c-new node 'name "second")))
(define copy (c-new node (c-new node 'name "copied")))
(gbc)
(do ((n 0 (+ n 1))) ((= n 20)) (c-array 'char "garbage"))
(check (list (length_of chain) (c-ref chain 'next 'name) (name_of copy)) (11 "second" "copied"))
(check-error (c-ref chain 'next 'next 'name) "c-ref: the pointer is null before")
(check-error (c-new "void *" (bytevector 1)) "c-new: expected a pointer to memory that does not move")

;; Casts, and types from another unit.
(check (c-ref (c-offset (c-cast "uint16_t *" (bytevector 1 0 2 1)) 1)) 258)
(check (list (c-cast "int *" 0) (c-address (c-cast "int *" 4096)) (c-pointer? s) (c-pointer? 4096))
       (#f 4096 #t #f))
(check-error (c-new "struct none") "c-new: the size of struct none is not known")
(check-error (c-type 'integer) "c-type: expected a C type")
(check (printed write (c-cast "const char *" 16)) "#<c-pointer type: \"const char *\" address: 16>")
(define-c (is_null) "struct node; _Bool is_null(struct node *n) { return !n; }")
(define-c ((other-node node)) "struct node { int other; };")
(check (list (is_null chain) (is_null #f)) (#f #t))
(check-error (length_of (c-new other-node)) "length_of: argument 1 (n): expected a pointer to struct node")

;; Of the objects and strings that callbacks give, each object keeps the string that C has stored in it.
(define-c (label label_all)
  "struct label { const char *text; };
   void label_all(int n, struct label *(*make)(void), const char *(*text)(int)) {
     while (n--) make()->text = text(n);
   }")
(define labels '())
(label_all 12 (lambda () (set! labels (cons (c-new label) labels)) (car labels)) number->string)
(check (begin (c-collect) (map (lambda (it) (string->number (c-ref it 'text))) labels))
       (0 1 2 3 4 5 6 7 8 9 10 11))

;; Finalisers.
(define kept (c-finalize! (make_opaque) drop_opaque))
(do ((n 0 (+ n 1))) ((= n 10)) (c-finalize! (make_opaque) drop_opaque))
(check (begin (c-collect) dropped) 10)
(check (begin (c-release! kept) (c-release! kept) (c-collect) dropped) 11)
(check-error (c-finalize! (c-new 'int) drop_opaque) "c-finalize!: expected a procedure that takes int *")
(define seen '())
(define (watched name)
  (c-finalize! (c-new node 'name name) (lambda (it) (set! seen (cons (c-ref it 'name) seen)))))
(define part (c-cast "char *" (watched "held by a part")))
(begin (watched "alone") #f)
(check (begin (c-collect) seen) ("alone"))
(set! part #f)
(check (begin (c-collect) seen) ("held by a part" "alone"))
(report)
