//! `--check`, `--profile` and `,profile`.

use std::fs;
use std::path::Path;

use crate::harness::{self, Outcome, mscheme};

fn check(source: &str) -> Outcome {
    harness::run_script_with(mscheme().arg("--check"), source.as_bytes())
}

#[test]
fn check_reports_each_fault_at_its_place() {
    let outcome = check(
        "(import (scheme base) (scheme char) (only (scheme cxr) caddr cdddr))
(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(define (total items)
  (define (add a b) (+ a b))
  (let ((spare 1) (_quiet 2))
    (add (lenght items) (later) (caddr items))))
(define (later) (total) (point-x (make-point 1)) (cons 1) (display 2))
(set! nowhere (map car))",
    );
    let expected = "\
a.scm:1:23: warning: unused import: (scheme char)
a.scm:1:62: warning: unused import: cdddr
a.scm:5:10: warning: unused variable: spare
a.scm:6:5: error: add: expected 2 arguments, got 3
a.scm:6:11: error: unbound variable: lenght; did you mean length?
a.scm:7:17: error: total: expected 1 argument, got 0
a.scm:7:34: error: make-point: expected 2 arguments, got 1
a.scm:7:50: error: cons: expected 2 arguments, got 1
a.scm:7:60: error: unbound variable: display; display is in the library (scheme write), which is not imported
a.scm:8:7: error: unbound variable: nowhere
a.scm:8:15: error: map: expected at least 2 arguments, got 1
";
    assert_eq!((outcome.status, &*outcome.stderr), (Some(1), expected));
}

#[test]
fn check_advises_on_the_first_hundred_unbound_variables() {
    let lines = (0..150).map(|n| format!("(define value-{n}-a 1) (write valeu-{n}-a)\n"));
    let outcome = check(&String::from_iter(lines));
    let advised = Vec::from_iter(
        outcome
            .stderr
            .lines()
            .map(|line| line.contains("did you mean")),
    );
    assert_eq!(advised, [&[true; 100][..], &[false; 50]].concat());
}

#[test]
fn check_warns_of_no_variable_that_a_macro_has_made() {
    let outcome = check(
        "(define-syntax with-it
           (lambda (x)
             (syntax-case x ()
               ((k e) #`(let ((#,(datum->syntax #'k 'it) 1) (#,@(generate-temporaries '(1)) 2)) e)))))
         (with-it 3)",
    );
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn check_counts_the_arguments_of_c_functions() {
    let outcome = check(
        r##"(import (mscheme c))
(define-c (pow printf same)
  "#include <mscheme.h>
   double pow(double, double); int printf(const char *, ...);
   ms_value same(ms_scanner older, ms_value x) { return x; }")
(pow 1 2) (printf "%d" 1) (same 1)
(pow 1)
(printf)
(same 1 2)"##,
    );
    let expected = "\
a.scm:7:1: error: pow: expected 2 arguments, got 1
a.scm:8:1: error: printf: expected at least 1 argument, got 0
a.scm:9:1: error: same: expected 1 argument, got 2
";
    assert_eq!((outcome.status, &*outcome.stderr), (Some(1), expected));
}

#[test]
fn check_runs_only_what_macros_need() {
    let outcome = check(
        "(define-library (noisy) (export two) (import (scheme base) (scheme write))
           (begin (display 1) (define two 2)))
         (import (scheme base) (scheme write) (noisy) (only (mscheme) define-macro))
         (define loud (display 2))
         (define (twice x) (list 'begin x x))
         (define-macro (again x) (twice x))
         (again (display two))
         (define (f) 1)
         (set! f (lambda (x) x))
         (f loud)",
    );
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (Some(0), "", "")
    );
}

#[test]
fn time_in_a_macro_reports_once() {
    let outcome = harness::run_script(
        b"(define (f) (match 1 (x x)))
          (define-macro (quoted name) (time (list 'quote name)))
          (quoted match)
          (write (f))",
    );
    assert_eq!(outcome.stdout, "1");
    assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
}

#[test]
fn check_finds_a_root_that_is_missed_across_a_call_of_scheme() {
    let outcome = check(
        r##"(import (mscheme c))
(define-c (after)
  "#include <mscheme.h>
   ms_value after(ms_scanner older, ms_value f, ms_value held) {
     void *scan mclosure(ms_visitor visit) { MS_FRAME(visit, f); return older; }
     ms_call(scan, f);
     return held;
   }")"##,
    );
    let expected = "a.scm:6:6: error: define-c: 'held' is live across";
    assert!(outcome.stderr.starts_with(expected), "{}", outcome.stderr);
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn check_takes_a_library_and_ends_at_a_syntax_error() {
    let library =
        check("(define-library (l) (export f) (import (scheme base)) (begin (define (f) (g))))");
    assert_eq!(library.stderr, "a.scm:1:75: error: unbound variable: g\n");
    let broken = check("(display 1)\n(let ((x)) x)");
    assert!(broken.stderr.starts_with("a.scm:2:7: error: let:"));
    assert_eq!([library.status, broken.status], [Some(1); 2]);
    let warned = check("(let ((x 1)) 2)");
    assert_eq!((warned.status, warned.stderr.lines().count()), (Some(0), 1));
}

#[test]
fn check_is_silent_on_the_examples_and_the_benchmarks() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (mut paths, mut said) = (
        vec![root.join("examples"), root.join("bench/programs")],
        String::new(),
    );
    let mut checked = 0;
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "scm") {
            let outcome = harness::run(mscheme().arg("--check").arg(&path), b"");
            said += &(outcome.stdout + &outcome.stderr);
            checked += 1;
        }
    }
    assert!(checked > 10 && said.is_empty(), "{said}");
}

/// `mix` is short enough to be inlined and has no poll of its own, `litter` allocates all there is,
/// and `drive` does next to nothing itself. It runs until it has been sampled often enough.
const WORKLOAD: &str = "
(define (mix x) (remainder (* 7 (remainder (* 5 (remainder (* 3 (+ x 1)) 1000003)) 1000033)) 1000037))
(define (litter) (make-vector 100 0))
(define (|<b>&\"spin\";| n) (do ((i 0 (+ i 1)) (x 1 (mix x))) ((= i n) x)))
(define (drive seconds)
  (let ((end (+ (current-jiffy) (* seconds (jiffies-per-second)))))
    (do ((turn 0 (+ turn 1))) ((and (> turn 400) (> (current-jiffy) end)) 'done)
      (|<b>&\"spin\";| 20000)
      (do ((i 0 (+ i 1))) ((= i 50)) (litter)))))";

/// The own and the total share of a procedure, and what it has allocated.
fn row(table: &str, name: &str) -> (f64, f64, String) {
    let line = table
        .lines()
        .find(|line| line.contains(&format!("  {name}")));
    let words = Vec::from_iter(
        line.unwrap_or_else(|| panic!("no {name} in\n{table}"))
            .split_whitespace(),
    );
    let share = |word: &str| word.trim_end_matches('%').parse().unwrap();
    (share(words[0]), share(words[1]), words[2..4].join(" "))
}

#[test]
fn a_profile_charges_time_and_memory_to_whoever_uses_them() {
    for mode in ["--jit=off", "--jit=always"] {
        let input = format!("{WORKLOAD}\n,profile (drive 0.2)\n(mix 0)");
        let table = harness::run(mscheme().arg(mode), input.as_bytes()).stdout;
        assert!(
            table.starts_with("done\n") && table.ends_with("\n105\n"),
            "{table}"
        );
        let [mix, drive] = ["mix at stdin:2:1", "drive"].map(|name| row(&table, name));
        assert!(mix.0 > 25.0 && drive.0 < 15.0 && drive.1 > 80.0, "{table}");
        assert!(row(&table, "litter").2.ends_with("MB"), "{table}");
        assert!(!mix.2.ends_with("MB"), "{table}");
    }
}

#[test]
fn a_profile_charges_c_to_its_caller() {
    let input = r#"(import (mscheme c))
(define-c (churn) "long churn(long n) { volatile long sum = 0; while (n--) sum += n & 1; return sum; }")
(define (heavy n) (+ 1 (churn n)))
(define (light n) (remainder (* n 7) 1009))
,profile (do ((i 0 (+ i 1)) (x 0 (light (heavy 10000)))) ((= i 10000) x))"#;
    let through_a_variable = input.replace(
        "(define (heavy n) (+ 1 (churn n)))",
        "(define heavy (let ((f #f)) (define (heavy n) (+ 1 (f n))) (set! f churn) heavy))",
    );
    for mode in ["--jit=off", "--jit=always"] {
        for input in [input, &through_a_variable] {
            let table = harness::run(mscheme().arg(mode), input.as_bytes()).stdout;
            assert!(row(&table, "heavy").1 > 50.0, "{table}");
        }
    }
}

#[test]
fn a_profile_charges_a_helper_to_the_built_in_procedure_that_ends_by_calling_it() {
    let uses = [
        ("map", "(map + l l)", 20_000),
        ("fold", "(fold + 0 l l l)", 1_000),
        ("format", "(format \"~s\" l)", 1_000),
    ];
    for mode in ["--jit=off", "--jit=always"] {
        for (name, call, turns) in uses {
            // The first call selects the instructions before there is a profile.
            let input = format!(
                "(define l (iota 1000))\n(define first {call})\n\
                 ,profile (do ((i 0 (+ i 1))) ((= i {turns})) {call})"
            );
            let table = harness::run(mscheme().arg(mode), input.as_bytes()).stdout;
            assert!(row(&table, name).1 > 50.0, "{table}");
        }
    }
}

#[test]
fn a_profile_charges_the_way_out_of_a_recursion_to_the_recursion() {
    let input = "(define (build n) (if (= n 0) '() (cons n (build (- n 1)))))
(define (copy l) (let next ((l l)) (if (null? l) l (cons (car l) (next (cdr l))))))
(define (drive) (do ((i 0 (+ i 1))) ((= i 20000)) (copy (build 1000))))
,profile (drive)";
    for mode in ["--jit=off", "--jit=always"] {
        let table = harness::run(mscheme().arg(mode), input.as_bytes()).stdout;
        let [drive, build, next] = ["drive", "build", "next"].map(|name| row(&table, name).0);
        assert!(8.0 * drive < build + next, "{table}");
    }
}

#[test]
fn a_profile_shows_the_collector_and_outlives_an_error() {
    let input = ",profile (do ((i 0 (+ i 1)) (l '() (cons i l))) ((= i 3000) (car 0)))";
    let outcome = harness::run(mscheme().arg("--gc-stress=1"), input.as_bytes());
    assert!(
        row(&outcome.stdout, "(collector)").0 > 10.0,
        "{}",
        outcome.stdout
    );
    assert!(outcome.stderr.contains("car: expected a pair"));
}

#[test]
fn a_flame_graph_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("out.svg");
    let source = format!("{WORKLOAD} (drive 0) (exit 3)");
    let flag = format!("--profile={}", picture.display());
    let outcome = harness::run_script_with(mscheme().arg(flag), source.as_bytes());
    assert_eq!((outcome.status, &*outcome.stderr), (Some(3), ""));
    let svg = fs::read_to_string(picture).unwrap();
    assert!(svg.contains("<title>mix at a.scm:2:1 (") && svg.contains("<title>&lt;b&gt;&amp;"));
    assert!(!svg.contains("<b>") && svg.trim_end().ends_with("</svg>"));
}

#[test]
fn a_picture_that_cannot_be_saved_is_refused_before_the_run() {
    for (flag, cause) in [
        ("--profile=no/such.svg", "No such file"),
        ("--profile=a.scm", "it is the script"),
    ] {
        let outcome = harness::run_script_with(mscheme().arg(flag), b"(display 1)");
        assert_eq!((outcome.status, &*outcome.stdout), (Some(70), ""));
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}
