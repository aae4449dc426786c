//! Large programs work, and absurd ones get a short error.

use std::os::unix::process::CommandExt;

use crate::harness::{Outcome, mscheme, run, run_script, run_script_with};

/// Runs a script under `ulimit -s 1024` and `ulimit -v`.
fn run_capped(megabytes: u64, flags: &[&str], source: &str) -> Outcome {
    let mut command = mscheme();
    let cap = move || {
        for (resource, bytes) in [
            (libc::RLIMIT_STACK, 1 << 20),
            (libc::RLIMIT_AS, megabytes << 20),
        ] {
            let limit = libc::rlimit {
                rlim_cur: bytes,
                rlim_max: bytes,
            };
            // SAFETY: `limit` is valid.
            if unsafe { libc::setrlimit(resource, &limit) } != 0 {
                return Err(std::io::Error::last_os_error());
            }
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(cap) };
    run_script_with(command.args(flags), source.as_bytes())
}

/// Each expression must exhaust a small heap, in a way that `guard` can catch.
#[track_caller]
fn assert_exhaust(limit: &str, setup: &str, expressions: &[&str]) {
    for expression in expressions {
        let source = format!(
            "{setup} (display (guard (e (#t (error-object-message e))) {expression} 'done))"
        );
        let outcome = run_capped(4096, &["--heap-limit", limit], &source);
        assert_eq!(outcome.stderr, "", "{expression}");
        assert!(
            outcome.stdout.ends_with("heap exhausted"),
            "{expression}: {}",
            outcome.stdout
        );
    }
}

#[track_caller]
fn assert_prints(source: &str, expected: &str) {
    let outcome = run_script(source.as_bytes());
    assert_eq!((&*outcome.stdout, &*outcome.stderr), (expected, ""));
}

#[track_caller]
fn assert_refused(source: &str, reason: &str) {
    let outcome = run_script(source.as_bytes());
    assert_eq!(outcome.status, Some(70), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(reason), "{}", outcome.stderr);
    assert!(outcome.stderr.len() < 1000);
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(" ")
}

#[test]
fn nesting_below_the_limit() {
    for (open, close) in [
        ("(+ 1 ", ")"),
        ("(let ((x (+ x 1))) ", ")"),
        ("((lambda () (define y (+ x 1)) (set! x y) ", "))"),
    ] {
        let depth = if close == ")" { 9900 } else { 4900 };
        let expression = nest(open, "x", close, depth);
        let source = format!("(define x 0) (write {expression})");
        assert_prints(&source, &depth.to_string());
    }
}

#[test]
fn nesting_beyond_the_limit() {
    for open in ["(", "(list ", "(let () ", "`(a ,", "(begin "] {
        assert_refused(&nest(open, "1", ")", 11_000), "nested more than 10000 deep");
    }
    assert_refused(&nest("(", "1", ")", 200_000), "nested more than");
    assert_refused(&"(".repeat(200_000), "unclosed parenthesis");
    for (open, close) in [
        ("(let ((a ", ")) a)"),
        ("(cond (", "))"),
        ("(do () (#t ", "))"),
    ] {
        assert_refused(&nest(open, "1", close, 6000), "nested more than 10000 deep");
    }
    let template = format!("`{}", nest("(", ",1", ")", 2000));
    assert_refused(
        &nest("(let ((a ", &template, ")) a)", 3000),
        "nested more than 10000 deep",
    );
    assert_refused("`#0=(,1 . #0#)", "circular");
    assert_refused("#0=(list #0#)", "circular");
    assert_refused("#0=(list 1 . #0#)", "circular");
}

#[test]
fn stray_brackets_are_one_error_in_the_repl() {
    let outcome = run(
        &mut mscheme(),
        format!("1{} 2", ") ]".repeat(5000)).as_bytes(),
    );
    assert_eq!(outcome.stdout, "1\n2\n");
    assert_eq!(outcome.stderr.matches("error:").count(), 1);
}

#[test]
fn quoted_data_has_no_limit() {
    let data = nest("(", "", ")", 50_000);
    let count = "(do ((x data (car x)) (n 1 (+ n 1))) ((null? x) (write n)))";
    assert_prints(&format!("(define data '{data}) {count}"), "50000");
}

#[test]
fn wide_forms() {
    let names = numbered(1000, |n| format!("x{n}"));
    let numbers = numbered(1000, |n| n.to_string());
    assert_prints(
        &format!("(write ((lambda ({names}) (+ {names})) {numbers}))"),
        "499500",
    );
    let bindings = numbered(12_000, |_| "(x (+ x 1))".into());
    assert_prints(&format!("(write (let* ((x 0) {bindings}) x))"), "12000");
    let clauses = numbered(12_000, |n| format!("((= x {n}) {n})"));
    assert_prints(
        &format!("(define x 11999) (write (cond {clauses}))"),
        "11999",
    );
    let clauses = numbered(12_000, |n| format!("(({n}) {n})"));
    assert_prints(
        &format!("(define x 11999) (write (case x {clauses}))"),
        "11999",
    );
}

#[test]
fn a_macro_walks_a_long_list_by_its_tail() {
    let numbers = numbered(25_000, |n| n.to_string());
    let source = format!(
        "(define-syntax turn
           (syntax-rules () ((_ done) 'done) ((_ done x . rest) (turn (x . done) . rest))))
         (define-syntax ends
           (syntax-rules () ((_ first (last)) '(first last)) ((_ first (x rest ...)) (ends first (rest ...)))))
         (write (list (equal? (reverse (turn () {numbers})) (iota 25000)) (ends 0 ({numbers}))))"
    );
    assert_prints(&source, "(#t (0 24999))");
}

/// Were each use to copy the rest, that would be more work than one form is allowed.
#[test]
fn a_procedural_macro_walks_a_long_list_by_its_tail() {
    let numbers = numbered(25_000, |n| n.to_string());
    let source = format!(
        "(define-syntax turn
           (lambda (x)
             (syntax-case x ()
               ((_ (done ...)) #''(done ...))
               ((_ (done ...) x rest ...) (if #t #`(turn (x done ...) rest ...) #f)))))
         (write (equal? (reverse (turn () {numbers})) (iota 25000)))"
    );
    assert_prints(&source, "#t");
}

#[test]
fn the_code_of_a_macro_gets_a_long_repetition_as_pairs() {
    let numbers = numbered(20, |n| n.to_string());
    let source = format!(
        "(define-syntax m
           (lambda (x)
             (syntax-case x ()
               ((_ (k x ...) ...)
                (let ((whole (lambda () #'((k x ...) ...))))
                  #`'(#,(map length (whole)) (x ... k) ... (k x ...) ...))))))
         (write (equal? (m (a {numbers}) (b 1))
                        `((21 2) (,@(iota 20) a) (1 b) (a ,@(iota 20)) (b 1))))
         (write (length (syntax-case #'({numbers}) () ((x ...) #'(x ...)))))"
    );
    assert_prints(&source, "#t20");
}

#[test]
fn a_macro_renames_many_aliases_across_collections() {
    let source = "(define-syntax m
           (er-macro-transformer
            (lambda (form rename compare)
              (let* ((names (map (lambda (n) (string->symbol (number->string n))) (iota 20000)))
                     (once (map rename names))
                     (twice (map rename once)))
                (do ((n 0 (+ n 1))) ((= n 2000)) (set! names (make-list 2000 n)))
                (and (equal? twice (map rename once)) (compare (rename (rename 'car)) 'car))))))
         (write (m))";
    assert_prints(source, "#t");
}

#[test]
fn a_long_repetition_is_both_shared_and_taken_apart() {
    let numbers = numbered(20, |n| n.to_string());
    let source = format!(
        "(define-syntax m (syntax-rules () ((_ (k x ...) ...) '((k x ...) ... ((x k) ...) ...))))
         (write (equal? (m (a {numbers}) (b 1))
                        `((a ,@(iota 20)) (b 1) ,(map (lambda (x) (list x 'a)) (iota 20)) ((1 b)))))"
    );
    assert_prints(&source, "#t");
}

#[test]
fn a_rule_cannot_hide_a_variable_in_a_cycle() {
    let define = |rule| format!("(define-syntax m (syntax-rules () {rule})) (write (cadr (m 1)))");
    assert_prints(&define("((_ x) '#0=(y . #0#))"), "y");
    assert_refused(&define("((_ x) '#0=(x . #0#))"), "circular");
    assert_refused(&define("((_ #0=(x . #0#)) 1)"), "circular");
}

#[test]
fn handlers_that_recurse_without_end_are_given_up() {
    let source = "(define (descend) (+ 1 (descend)))
        (define (again) (with-exception-handler (lambda (e) (again)) descend))
        (again)";
    let outcome = run_capped(4096, &["--recursion-limit=1000"], source);
    assert_eq!(outcome.status, Some(70));
    assert!(
        outcome.stderr.contains("descend: recursion is too deep"),
        "{}",
        outcome.stderr
    );
}

#[test]
#[ignore = "it makes fifty million calls"]
fn the_default_limit_on_recursion() {
    let source = "(define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))
        (write (count 10000000))
        (count -1)";
    for tier in ["--jit=off", "--jit=on"] {
        let outcome = run_capped(4096, &[tier], source);
        assert_eq!(outcome.stdout, "10000000");
        assert!(
            outcome.stderr.contains("count: recursion is too deep"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
#[ignore = "each case reaches the default limit on recursion"]
fn runaway_recursions_fit_under_a_cap() {
    for step in [
        "(guard (e ((string? e) 1)) (+ 1 (f)))",
        "(guard (e (else (raise e))) (+ 1 (f)))",
        "(parameterize ((p 1)) (+ 1 (f)))",
        "(guard (e ((string? e) 1)) (parameterize ((p 1)) (+ 1 (f))))",
        "(dynamic-wind list (lambda () (+ 1 (f))) list)",
    ] {
        let source = format!(
            "(define p (make-parameter 0)) (define (f) {step})
             (display (guard (e (#t (error-object-message e))) (f)))"
        );
        let outcome = run_capped(3900, &[], &source);
        assert!(
            outcome.stdout.contains("recursion is too deep"),
            "{step}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[test]
fn runaway_macros() {
    for (rule, reason) in [
        ("((_ x) (m (x)))", "deep"),
        ("((_ x) (m (x x)))", "deep"),
        ("((_ x) (list (m x)))", "deep"),
        (
            "((_ x ...) (m x ... x ...))",
            "m: macro expansion grows too large",
        ),
    ] {
        assert_refused(
            &format!("(define-syntax m (syntax-rules () {rule})) (m 1)"),
            reason,
        );
    }
    assert_refused("(define-macro (m) (eval '(m))) (m)", "deep");
}

#[test]
#[ignore = "each case uses up the expander's allowance of work"]
fn endless_macros() {
    let doubling = |last| {
        let rules = format!("((_ () x) {last}) ((_ (n) x) (m n (begin x x)))");
        let count = nest("(", "", ")", 41);
        format!("(define-syntax m (syntax-rules () {rules})) (m {count} 1)")
    };
    for source in [
        doubling("x"),
        doubling("(list x)"),
        doubling("'x"),
        "(define-syntax m (syntax-rules () ((_) (m)))) (m)".into(),
        "(define-syntax m (syntax-rules () ((_) (begin 1 (m))))) (m)".into(),
        "(define-syntax m (syntax-rules () ((_ x ...) (m 1 x ...)))) (m)".into(),
        "(define-macro (m) '(m)) (m)".into(),
        "(define-macro (m) '(begin (import (mscheme)) (m))) (m)".into(),
        "(define-syntax m (syntax-rules () ((_) (begin (define-record-type t make t?) (m))))) (m)"
            .into(),
        "(define-macro (m) '(begin 1 (m))) (m)".into(),
        "(define-macro (m x) `(m (,x ,x))) (m 1)".into(),
        "(define-macro (m . x) `(m 1 ,@x)) (m 1)".into(),
    ] {
        assert_refused(&source, "m: macro expansion");
    }
}

#[test]
#[ignore = "each case fills the expander's allowance of memory"]
fn growing_macros_under_a_cap() {
    let names = numbered(40, |n| format!("x{n}"));
    for transformer in [
        "(syntax-rules () ((_ a ...) (m (1) a ...)))".into(),
        "(syntax-rules () ((_ (a) ...) (m (a) ... (a) ...)))".into(),
        format!("(syntax-rules () ((_ a ...) (m ({names}) a ...)))"),
        "(lambda (x) (syntax-case x () ((_ a ...) #'(m a ... a ...))))".into(),
        "(lambda (x) (syntax-case x () ((_ (a) ...) #'(m (a) ... (a) ...))))".into(),
        "(er-macro-transformer (lambda (x r c) `(m ,@(cdr x) ,@(map list (cdr x)))))".into(),
    ] {
        let source = format!(
            "(define-syntax m {transformer})
             (display (guard (e (#t (error-object-message e))) (eval '(m (1)) (interaction-environment))))"
        );
        let outcome = run_capped(4000, &[], &source);
        assert!(
            outcome.stdout.contains("grows too large"),
            "{transformer}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[test]
fn looking_ahead_walks_a_shared_part_once() {
    let levels = numbered(60, |n| format!("#{}=(#{n}# #{n}#)", n + 1));
    let source =
        format!("(define-syntax m (syntax-rules () ((_ . x) 1))) (write 2) (m #0=(a) {levels})");
    assert_prints(&source, "2");
}

#[test]
fn files_that_need_themselves() {
    assert_refused("(include \"a.scm\")", "includes itself");
    assert_refused("(load \"a.scm\")", "nested more than 200 deep");
    let libraries = "(define-library (a) (import (b))) (define-library (b) (import (a)))";
    assert_refused(&format!("{libraries} (import (a))"), "depends on itself");
}

#[test]
fn a_thousand_variables_in_both_tiers() {
    let names = numbered(1000, |n| format!("x{n}"));
    let numbers = numbered(1000, |n| n.to_string());
    let bindings = numbered(1000, |n| format!("(x{n} (* k {n}))"));
    let rotated = numbered(1000, |n| format!("x{}", (n + 999) % 1000));
    let source = format!(
        "(define (arguments {names}) (+ {names}))
         (define (locals k) (let ({bindings}) (+ {names})))
         (define (rotate i {names}) (if (= i 0) x0 (rotate (- i 1) {rotated})))
         (write (list (arguments {numbers}) (locals 2) (rotate 3 {numbers})))"
    );
    for tier in ["--jit=off", "--jit=always"] {
        let outcome = run_capped(4096, &[tier], &source);
        assert_eq!(
            (&*outcome.stdout, &*outcome.stderr),
            ("(499500 999000 997)", "")
        );
    }
}

#[test]
fn too_many_variables_or_fields() {
    let names = numbered(17_000, |n| format!("x{n}"));
    assert_refused(&format!("(lambda ({names}) 1)"), "the limits are 16384");
    assert_refused(
        &format!("(define-record-type t #f #f {names})"),
        "at most 8000 fields",
    );
}

#[test]
#[ignore = "it compiles 300,000 procedures"]
fn a_hundred_thousand_lines() {
    let lines = (1..100_000).map(|n| format!("(define (f{n} x) (f{} (+ x 1)))\n", n - 1));
    let forms = format!(
        "(define (f0 x) x) {} (write (f99999 1))",
        String::from_iter(lines)
    );
    let library = "(define-library (a) (import (scheme base) (scheme write))";
    for source in [
        format!("(let () {forms})"),
        format!("{library} (begin {forms})) (import (a))"),
        forms,
    ] {
        let outcome = run_capped(4096, &[], &source);
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("100000", ""));
    }
}

#[test]
fn huge_numbers() {
    for expression in [
        "(expt 7 (expt 10 13))",
        "(expt 2 (+ (expt 2 28) 1))",
        "(expt 3/7 100000000)",
        "(let ((tiny (/ (expt 2 140000000)))) (* tiny tiny))",
        "(expt 1+i (expt 10 13))",
        "(square (expt 2 140000000))",
        "(exact (string->number \"#e1e90000000\"))",
    ] {
        assert_refused(expression, "the limit is 268435456 bits");
    }
}

#[test]
#[ignore = "it takes seconds"]
fn ratios_of_a_million_bits() {
    let source = "(define common (expt 7 100000))
        (define ratio (/ (* common (expt 3 630000)) (* common (expt 5 430000))))
        (define near (+ ratio (expt 1/2 2100000)))
        (write (list (= (numerator ratio) (expt 3 630000))
                     (= (rationalize near (expt 1/2 2099999)) ratio)))";
    assert_prints(source, "(#t #t)");
}

#[test]
fn folds_leave_no_partial_results_in_the_heap() {
    let source = "(define big (expt 2 800000))
        (define many (make-list 2000 big))
        (write (list (/ (apply + many) big) (/ (apply - many) big) (apply bitwise-xor 5 many)))";
    let outcome = run_capped(4096, &["--heap-limit=8M"], source);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("(2000 -1998 5)", ""));
}

#[test]
fn a_hopeless_request_costs_no_collection() {
    let source = "(guard (e (#t #f)) (make-vector (expt 10 13)))";
    let outcome = run_capped(4096, &["--gc-stats"], source);
    assert!(
        outcome.stderr.contains("collections: 0\n"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn endless_growth() {
    assert_exhaust(
        "8M",
        "",
        &[
            "(let loop () (+ 1 (loop)))",
            "(let loop ((x '())) (loop (cons 1 x)))",
            "(let loop ((s \"a\")) (loop (string-append s s)))",
            "(let loop ((x '(1))) (loop (append-reverse x x)))",
            "(let loop ((x '(1))) (loop (apply cons* (append x (list x)))))",
            "(let ((p (open-output-string))) (let loop () (write-string (make-string 999) p) (loop)))",
            "(make-string (expt 10 13))",
            "(iota (expt 10 13))",
        ],
    );
}

#[test]
fn handlers_that_free_nothing_are_given_up() {
    let descend = "(define (descend) (+ 1 (descend)))";
    for recursion in [
        "(with-exception-handler (lambda (e) (again)) descend)",
        "(+ 1 (with-exception-handler (lambda (e) (again)) again))",
    ] {
        let source = format!("{descend} (define (again) {recursion}) (again)");
        let outcome = run_capped(4096, &["--heap-limit=8M"], &source);
        assert_eq!(outcome.status, Some(70), "{}", outcome.stderr);
        assert!(outcome.stderr.contains("error: heap exhausted"));
        assert!(outcome.stderr.lines().count() < 50);
    }
    let recovering = "(do ((i 0 (+ i 1))) ((= i 6)) (guard (e (#t (display i))) (descend)))";
    let source = format!("{descend} {recovering}");
    let outcome = run_capped(4096, &["--heap-limit=8M"], &source);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("012345", ""));
}

#[test]
fn results_much_larger_than_their_sources() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long");
    std::fs::write(&path, format!("\"{}\"", "a".repeat(3 << 20))).unwrap();
    assert_exhaust(
        "2M",
        &format!("(define name {path:?})"),
        &[
            "(read-line (open-input-file name))",
            "(read-string 9999999 (open-input-file name))",
            "(read-bytevector 9999999 (open-binary-input-file name))",
            "(read (open-input-file name))",
            "(number->string (expt 2 3000000) 2)",
            "(read (open-input-string (format \"~a\" (make-list 300 \"#e1e200000\"))))",
        ],
    );
}

#[test]
fn a_failed_test_shows_only_the_start_of_a_value() {
    let source = "(test-begin \"a\")
        (test-eqv 1 (do ((n 0 (+ n 1)) (x 0 (cons x x))) ((= n 60) x)))";
    let outcome = run_capped(4096, &["--heap-limit=8M"], source);
    assert_eq!(outcome.stderr, "");
    assert!(outcome.stdout.ends_with("...\n") && outcome.stdout.len() < 2300);
}

const HOARD: &str = "(let ((bytes (make-bytevector 4000000)))
    (let loop ((ports '())) (loop (cons (open-input-bytevector bytes) ports))))";

#[test]
fn memory_outside_the_heap_counts() {
    assert_exhaust("64M", "", &[HOARD]);
}

#[test]
#[cfg_attr(
    not(target_arch = "x86_64"),
    ignore = "an emulator does not apply the cap"
)]
fn memory_that_the_system_refuses() {
    let outcome = run_capped(
        600,
        &["--heap-limit=32M"],
        &format!("(display 'before) {HOARD}"),
    );
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (Some(70), "before", "mscheme: out of memory\n")
    );
}

#[test]
#[cfg_attr(
    not(target_arch = "x86_64"),
    ignore = "an emulator does not apply the cap"
)]
fn buffers_that_the_system_refuses() {
    for expression in [
        "(json-write (make-vector 1000 (make-string 1000000 #\\a)) (open-output-string))",
        "(process-wait (start-process '(head -c 260000000 /dev/zero) 'output 'string))",
    ] {
        let source = format!(
            "(import (mscheme) (srfi 180))
             (display (guard (e (#t (error-object-message e))) {expression}))"
        );
        let outcome = run_capped(600, &["--heap-limit=32M"], &source);
        assert!(
            outcome.stdout.contains("out of memory"),
            "{expression}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[test]
fn a_recursion_is_caught_outside_guards_that_decline() {
    let source = "(define (f) (guard (e ((string? e) 1)) (+ 1 (f))))
        (display (guard (e (#t (error-object-message e))) (f)))";
    let outcome = run_capped(4096, &["--recursion-limit=8000000"], source);
    assert!(
        outcome.stdout.contains("recursion is too deep"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn many_children_at_once_under_a_cap() {
    let source = "(define (start i) (start-process '(sleep 0.5) 'output 'string 'timeout 60))
        (display (apply + (map process-wait (map start (iota 60)))))";
    let outcome = run_capped(4096, &[], source);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("0", ""));
}

#[test]
fn cycles_far_into_large_data() {
    let source = "(define x (iota 60000))
        (define (ending) (let ((s (call-with-output-string (lambda (p) (write x p)))))
                           (substring s (- (string-length s) 12) (string-length s))))
        (display (ending))
        (set-car! (last-pair x) (vector 1 (list-tail x 59999)))
        (display (ending))";
    assert_prints(source, "59998 59999)=(#(1 #0#)))");
}
