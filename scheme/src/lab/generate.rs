//! Generates, from a seed, a program that mutates a graph and re-enters continuations.
//!
//! Every program ends without an error, and prints digests of what it built.

const PRELUDE: &str = concat!(
    include_str!("prelude.scm"),
    include_str!("tier-prelude.scm")
);
const C_PRELUDE: &str = include_str!("c-prelude.scm");

/// One program in so many calls through C, which each of its runs has to compile.
const C_SHARE: u64 = 3;

/// The shapes of expressions. In a shape, `E` is an expression, `V` a variable in scope, `N` a new
/// variable, `X` that variable again, `B` an expression that sees it, `F` an earlier procedure, `P`
/// an index into the pool, `K` the index of a continuation, `D` a digit, `A` arithmetic,
/// `U` a flonum that is likely to be boxed or a NaN, and `T`, `I` and `L` typed operations.
const SHAPES: &[&str] = &[
    "(cons E E)",
    "(list E V E)",
    "(vector E E V)",
    "(make-vector 1D E)",
    "(make-node E E)",
    "(make-branch E V E)",
    "(make-leaf E V E)",
    "(thrice (lambda (N) (let ((r (if (coin X) (make-twig X V) (if (coin V) (make-leaf X) X)))) (if (twig? r) (cons (twig-bud r) (node-left r)) (if (node? r) (node-right r) (make-twig r B))))) V)",
    "(let ((N E)) (define-record-type shoot (parent twig) (fields tip) (protocol (lambda (new) (lambda (y) ((new y X) B))))) (let ((r (make-shoot V))) (cons (shoot-tip r) r)))",
    "(make-cell E)",
    "(child E D)",
    "(link! E D E)",
    "(link! (vector-ref pool P) D E)",
    "(store! P E)",
    "(note! E)",
    "(let ((N E)) B)",
    "(let ((N E)) (set! X B) (cons X B))",
    "(let ((N E)) (lambda new (if (pair? new) (set! X (car new))) X))",
    "(begin (set! V E) V)",
    "(if (even? (digest E 2)) E E)",
    "(let loop ((i 0) (N E)) (if (and (< i 4) (spend!)) (loop (+ i 1) B) X))",
    "(if (spend!) (F E E) V)",
    "(if (spend!) (apply F (list E V)) V)",
    "(call/cc (lambda (k) (save! K k) E))",
    "(cons V (call/cc (lambda (k) (save! K k) E)))",
    "(call/cc (lambda (k) (vector E (k E))))",
    "(re-enter K E)",
    "(cons E (re-enter K V))",
    "(dynamic-wind (lambda () (note! V)) (lambda () E) (lambda () (store! P V)))",
    "(guard (N ((not (error-object? X)) B)) (cons E (raise E)))",
    "(parameterize ((setting E)) E)",
    "(call-with-values (lambda () (values E V E)) (lambda (N . rest) (cons B rest)))",
    "(map (lambda (N) B) (list V E))",
    "(force (delay E))",
    "(uncaptured E V)",
    "(with-it E (cons it E))",
    "(let-syntax ((m (lambda (form) (syntax-case form () ((_ a b ...) #`(let ((v0 a)) (list #,@(reverse #'(b ...)) v0))))))) (m E V E))",
    "(let ((N E)) (let-syntax ((it (identifier-syntax (_ X) ((set! _ e) (set! X e))))) (set! it (cons it B)) X))",
    "(syntax-case (list E V E) () ((a b ...) (even? (digest #'a 1)) #'(b ... a)) ((a . b) #`#(b #,E a)))",
    "(match E ((a b ...) (cons b V)) (#(a ... b) (vector a b)) ((or (N . _) N) B))",
    "(let ((fail (lambda () E))) (if (even? (digest V 1)) (fail) (if (pair? E) E (fail))))",
    "(fluid-let ((V E)) E)",
    "(let ((N V)) (for-each (lambda (y) (set! X (cons y X))) (list E V)) B)",
    "((case-lambda ((x) x) ((x y) (cons y x)) ((x . more) (cons more x))) E V E)",
    "(optional E)",
    "(optional V E E V V V)",
    "(apply optional V (list E))",
    "(call-with (if (even? (digest V 1)) (lambda (N) B) list) E)",
    "(thrice (lambda (N) B) V)",
    "(thrice (lambda (N) (let* ((a (cons X V)) (b (vector a a))) (if (coin V) (store! P a) A) (set-car! (vector-ref b 1) B) (cons a b))) V)",
    "(thrice (lambda (N) (let* ((a (make-node X V)) (b (if (coin X) a (list a)))) (note! A) (set-node-left! a B) b)) V)",
    "(thrice (lambda (N) (let ((f (lambda () (cons X V)))) (if (coin X) (car (f)) (cons (f) (call-with (lambda (y) (f)) B))))) V)",
    "(thrice (lambda (N) (let-values (((a b) (swapped X V))) (cons a (cons B b)))) V)",
    "(thrice (lambda (N) (call-with-values (lambda () (if (coin X) (swapped X V) B)) optional)) V)",
    "(thrice (lambda (N) (call-with-values (lambda () (spread D X V)) (lambda (a b c) (vector c B a b)))) V)",
    "(thrice (lambda (N) (attempt (lambda () (call-with-values (lambda () (if (coin X) (spread 1 X V) (swapped X V))) cons)))) V)",
    "(thrice (lambda (N) (let ((big (- (expt 2 6D) D))) (spell! (list big (* big 1D) (- big (arithmetic-shift 1 6D)))) (if (coin X) (cons B big) (+ big A)))) V)",
    "(thrice (lambda (N) (forward optional X B)) V)",
    "(thrice (lambda (N) (case (key X) ((0 1 D) V) ((2 -D 1D) B) ((a b c d e f g) D) ((h a) X) ((#\\a #\\b #\\c #\\d #\\D) D) (else V))) V)",
    "(thrice (lambda (N) (let-values (((a b c) (spread D X V))) (vector c B a b))) V)",
    "(thrice (lambda (N) (call/cc (lambda (k) (cons (if (coin X) (k B) V) B)))) V)",
    "(thrice (lambda (N) (call/cc (lambda (k) (for-each (lambda (y) (if (coin y) (k B))) (list X V)) B))) V)",
    "(thrice (lambda (N) (call/cc (lambda (k) (list (call/cc (lambda (j) (leave B (if (coin X) j k)))))))) V)",
    "(thrice (lambda (N) (call/cc (lambda (k) (dynamic-wind (lambda () #f) (lambda () (leave B k)) (lambda () (note! X)))))) V)",
    "(thrice (lambda (N) (let ((all (list V X B))) (if (<= 0 (modulo (digest X 1) 5) 2) (list-ref all 2) (list-tail all 1)))) V)",
    "(thrice (lambda (N) (call/cc (lambda (k) (cons B (if (coin X) (pass-on k X) (begin (if (< D 3) (redefine!)) (pass-on k V))))))) V)",
    "(thrice (lambda (N) (attempt (lambda () (apply (some-callee X) (some-list V))))) E)",
    "(thrice (lambda (N) (attempt (lambda () (apply (some-callee V) X V (if (coin X) (some-list X) X))))) E)",
    "(thrice (lambda (N) (attempt (lambda () (list (forward (some-callee X) V X) ((some-callee V) X V D))))) E)",
    "(thrice (lambda (N) (let* ((a (make-vector 3 (list X))) (b (cons a V))) (cons (attempt (lambda () (vector-set! a D b) (+ 1 X))) b))) E)",
    "(thrice (lambda (N) (list (memv (key X) '(a 1 #\\a 2.5)) (member V (list X V) eq?) (assv (key V) (list (cons (key X) X))))) E)",
    "(thrice (lambda (N) (spell! (attempt (lambda () T))) B) V)",
    "(thrice (lambda (N) (spell! (attempt (lambda () T))) (spell! (attempt (lambda () T)))) V)",
    "(thrice (lambda (N) (do ((i 0 (+ i 1))) ((= i 9) X) (spell! (attempt (lambda () T))))) V)",
    "(thrice (lambda (N) ((chained (lambda (y) B) (if (coin V) list (chained note! (constantly X)))) X)) V)",
    "(thrice (lambda (N) (letrec ((f (lambda y (if (coin y) (cons X y) (g y)))) (g (lambda y (if (spend!) (f (note! y)) V)))) (note! X) (cons (f B) (g X)))) V)",
    "(thrice (lambda (N) (cons (wrapped X) (tally B))) V)",
    "(append (list V (length (list E V))) E)",
    "(let ((N E)) (if (list? X) (cons (length X) X) X))",
    "(number->string A)",
    "(do ((i 0 (+ i 1)) (x A (+ x A))) ((= i 3) (number->string x)))",
    "(deep 1D V (lambda () E))",
    "(let* ((anchor (list E)) (weak (make-ephemeron anchor V))) E (cons (ephemeron-datum weak) anchor))",
    "(let ((x U) (y U)) (note! (likeness x y)) E)",
    "(let ((x U)) (note! (if (eqv? (+ +nan.0 x) (- (/ 0. 0.))) 1 2)) E)",
    "(let* ((x U) (held (list x))) (do ((i 0 (+ i 1)) (y x (if (> i 5) (* y 2.) y))) ((= i 2) (note! (likeness y (car held))) (if (memq y held) E V))))",
];

/// C frames that can be resumed, ones that cannot, and callbacks that are lent and kept.
const THROUGH_C: &[&str] = &[
    "(c-pair (lambda () E) (lambda (N) B))",
    "(thrice (lambda (N) (c-pair (lambda () B) list)) V)",
    "(barred V (lambda () (c-hold V (lambda () E))))",
    "(in-callback V (lambda () E))",
    "(thrice (lambda (N) (call/cc (lambda (k) (with-exception-handler (lambda (e) (k (if (error-object? e) (raise e) e))) (lambda () (in-callback X (lambda () (if (coin X) (raise B) B)))))))) V)",
    "(cons (c-fire D) E)",
];

const LEAVES: &[&str] = &[
    "V",
    "V",
    "V",
    "(vector-ref pool P)",
    "(vector-ref pool P)",
    "(setting)",
    "D",
    "(* 1.D (digest V 1))",
    "(* 1e20D (/ 1. (+ 1 (digest V 1))))",
    "(* (digest V 1) 1D000000000000000000000)",
    "(number->string (digest V 1))",
    "(string->symbol (number->string (digest V 1) 16))",
];

/// Operands at the edges of fixnums and of unboxed flonums, some of which change from call to call.
const ARITHMETIC: &[&str] = &[
    "(+ A A)",
    "(- A A)",
    "(* A A)",
    "(/ A 1D)",
    "(abs (- A))",
    "(max A (min A A))",
    "(exact (floor A))",
    "(round A)",
    "(arithmetic-shift (exact (truncate A)) (- (modulo (digest V 1) 7) 3))",
    "(quotient (exact (ceiling A)) -1D)",
    "(if (< A A) A D)",
    "(if (odd? (digest V 1)) A A)",
];

const NUMBERS: &[&str] = &[
    "(digest V 1)",
    "(modulo (- (digest V 1)) 1D)",
    "(- (expt 2 (modulo (digest V 1) 70)) (expt D 2D))",
    "D",
    "-D.5",
    "115292150460684697D",
    "-115292150460684697D",
    "900719925474099D",
    "De19",
    "De-20",
];

/// The tiers may give a NaN different bits, and a flonum different boxes. Neither may show.
const UNUSUAL_FLONUMS: &[&str] = &[
    "+nan.0",
    "-nan.0",
    "(/ 0. 0.)",
    "(- +inf.0 +inf.0)",
    "(* 1.5 1e-25)",
    "(* 1e30 (+ 1 (modulo (digest V 1) 2)))",
    "(+ U U)",
    "(* U U)",
    "(- U)",
    "(abs U)",
    "(sin (* U +inf.0))",
];

/// R6RS's operations and those on characters. Some fail, and must do so alike in every tier.
const TYPED: &[&str] = &[
    "I",
    "L",
    "(list (r:fx<? I I) (r:fx>=? I D) (r:fx=? I I) (r:fxzero? I) (r:fxodd? I))",
    "(list (r:fl<? L L) (r:fl<=? L L) (r:fl=? L L) (r:flzero? L) (r:flnegative? L))",
    "(list (r:fixnum? A) (r:flonum? A) (r:div A I) (r:mod I -1D))",
    "(begin (r:bytevector-s16-set! bytes 1D I 'big) (r:bytevector-u64-ref bytes D 'little))",
    "(begin (r:bytevector-u32-set! bytes D I 'little) (r:bytevector-ieee-single-ref bytes D 'big))",
    "(begin (r:bytevector-s64-set! bytes D I 'big) (r:bytevector-ieee-double-native-ref bytes 8))",
    "(begin (r:bytevector-ieee-single-set! bytes D L 'little) (r:bytevector-s32-ref bytes D 'big))",
    "(begin (r:bytevector-ieee-double-set! bytes D L 'big) (r:bytevector-s64-native-ref bytes I))",
    "(let ((c (some-char V))) (list (char-alphabetic? c) (char-numeric? c) (char-whitespace? c) (char-upper-case? c) (char-lower-case? c) (char-upcase c) (char-downcase c) (char-foldcase c)))",
];

/// The first of these ends the nesting, as does the first of the flonums.
const FIXNUMS: &[&str] = &[
    "(some-fixnum V)",
    "D",
    "(r:fx+ I I)",
    "(r:fx- I I)",
    "(r:fx- I)",
    "(r:fx* I I)",
    "(r:fxdiv I I)",
    "(r:fxmod I I)",
    "(r:fxand I (r:fxnot I))",
    "(r:fxior I (r:fxxor I D))",
    "(r:fxmin I (r:fxmax I -D))",
    "(r:fxarithmetic-shift I I)",
    "(r:fxarithmetic-shift-left I D)",
    "(r:fxarithmetic-shift-right I I)",
    "(r:bytevector-s8-ref bytes I)",
    "(r:bytevector-u16-ref bytes I 'big)",
];

const FLONUMS: &[&str] = &[
    "(some-flonum V)",
    "(r:fixnum->flonum I)",
    "(r:fl+ L L)",
    "(r:fl- L)",
    "(r:fl- L D.5)",
    "(r:fl* L L)",
    "(r:fl/ L L)",
    "(r:flmin L (r:flmax L L))",
    "(r:flsqrt L)",
    "(r:flround (r:flabs L))",
    "A",
];

/// These take long, so few programs have them: a large object, a major collection, a deep stack.
const RARE: &[&str] = &[
    "(make-vector 1D000 E)",
    "(begin (gbc) E)",
    "(deep 1D00 V (lambda () E))",
];

const ROUND: &str = "
  (report (store! P (cons E (call/cc (lambda (k) (save! K k) E)))))
  (link! (vector-ref pool P) D (re-enter K E))";

const PROCEDURES: usize = 4;
const ROUNDS: usize = 4;
const FUEL_PER_ROUND: usize = 16;
const DEPTH: usize = 3;

struct Generator {
    state: u64,
    text: String,
    /// Variables `v0` up to this are in scope.
    variables: usize,
    /// Procedures `f0` up to this may be called.
    procedures: usize,
    calls_c: bool,
}

impl Generator {
    /// A linear congruential generator with Knuth's constants, of which only the top bits are used.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn expression(&mut self, depth: usize) {
        let shapes = match self.below(400) {
            _ if depth == 0 => LEAVES,
            0 => RARE,
            1..60 => LEAVES,
            60..130 if self.calls_c => THROUGH_C,
            _ => SHAPES,
        };
        let shape = shapes[self.below(shapes.len())];
        self.fill(shape, depth.saturating_sub(1));
    }

    fn fill(&mut self, shape: &str, depth: usize) {
        for c in shape.chars() {
            match c {
                'E' => self.expression(depth),
                'A' => {
                    let shapes = [NUMBERS, ARITHMETIC][usize::from(self.below(5) < 2)];
                    let shape = shapes[self.below(shapes.len())];
                    self.fill(shape, depth);
                }
                'U' => {
                    let shape = UNUSUAL_FLONUMS[self.below(UNUSUAL_FLONUMS.len())];
                    self.fill(shape, depth);
                }
                'T' => {
                    let shape = TYPED[self.below(TYPED.len())];
                    self.fill(shape, depth);
                }
                'I' | 'L' => {
                    let shapes = if c == 'I' { FIXNUMS } else { FLONUMS };
                    let bound = [1, shapes.len()][usize::from(self.below(5) < 2)];
                    let shape = shapes[self.below(bound)];
                    self.fill(shape, depth);
                }
                'B' => {
                    self.variables += 1;
                    self.expression(depth);
                    self.variables -= 1;
                }
                'N' | 'X' => self.text += &format!("v{}", self.variables),
                'V' => self.choose("v", self.variables),
                'F' => self.choose("f", self.procedures),
                'P' => self.choose("", 8),
                'K' => self.choose("", 4),
                'D' => self.choose("", 10),
                _ => self.text.push(c),
            }
        }
    }

    fn choose(&mut self, prefix: &str, bound: usize) {
        let choice = self.below(bound);
        self.text += &format!("{prefix}{choice}");
    }
}

pub(super) fn program(seed: u64) -> String {
    let calls_c = seed.is_multiple_of(C_SHARE) && crate::machine::ms_has_m_closures;
    let more = if calls_c { C_PRELUDE } else { "" };
    let text = format!("{PRELUDE}\n{more}\n;; Seed {seed}.\n\n(define f0 cons)\n");
    let mut generator = Generator {
        state: seed,
        text,
        variables: 2,
        procedures: 1,
        calls_c,
    };
    while generator.procedures <= PROCEDURES {
        generator.fill(
            &format!("\n(define (f{} v0 v1)\n  E)\n", generator.procedures),
            DEPTH,
        );
        generator.procedures += 1;
    }
    // Re-entering an earlier round runs the later ones again, so fuel is given out only once.
    generator.text += &format!(
        "\n(set! fuel {})\n\n(let ((v0 (list 0)) (v1 (vector 1 2)))",
        ROUNDS * FUEL_PER_ROUND
    );
    for _ in 0..ROUNDS {
        generator.fill(ROUND, DEPTH);
    }
    generator.text + "\n  (report (cons v0 v1)))\n"
}
