//! The library's public interface.

use mscheme::{Scheme, Value};

fn text(text: &str) -> Value {
    Value::String(text.into())
}

#[test]
fn data_goes_in_and_comes_out() {
    let data = Value::List(vec![
        Value::Integer(i64::MIN),
        Value::Real(1e300),
        Value::Vector(vec![Value::Char('λ'), text("ü"), Value::Bytes(vec![1, 2])]),
        Value::Symbol("a b".into()),
        Value::List(vec![Value::Boolean(false), Value::List(Vec::new())]),
    ]);
    let mut scheme = Scheme::new().unwrap();
    scheme.define("data", &data).unwrap();
    let literal = r#"'(-9223372036854775808 1e300 #(#\λ "ü" #u8(1 2)) |a b| (#f ()))"#;
    assert_eq!(scheme.eval(literal).unwrap(), data);
    let same = scheme.eval(&format!("(equal? data {literal})"));
    assert_eq!(same.unwrap(), Value::Boolean(true));
}

#[test]
fn objects_survive_collections_and_stay_in_their_system() {
    let mut scheme = Scheme::new().unwrap();
    let counter = scheme.eval("(let ((n 0)) (lambda () (set! n (+ n 1)) n))");
    let counter = counter.unwrap();
    for count in 1..=3 {
        scheme.eval("(gbc)").unwrap();
        assert_eq!(scheme.call(&counter, &[]).unwrap(), Value::Integer(count));
    }
    drop(scheme);
    let error = Scheme::new().unwrap().call(&counter, &[]).unwrap_err();
    assert!(error.to_string().contains("another Scheme system"));
}

#[test]
fn a_cycle_ends_in_an_object() {
    let cycle = Scheme::new().unwrap().eval("'#0=(1 #0#)").unwrap();
    assert!(matches!(&cycle, Value::List(items) if matches!(items[1], Value::Object(_))));
}

#[test]
fn shared_bytes_are_not_copied_without_end() {
    let source = "(make-vector 300 (make-bytevector 1048576))";
    let Value::Vector(items) = Scheme::new().unwrap().eval(source).unwrap() else {
        panic!("expected a vector");
    };
    assert!(matches!(
        items[255..257],
        [Value::Bytes(_), Value::Object(_)]
    ));
}

#[test]
fn failures_of_rust_functions_can_be_caught() {
    let mut scheme = Scheme::new().unwrap();
    let parse = |arguments: &[Value]| match arguments {
        [Value::String(digits)] => Ok(Value::Integer(digits.parse()?)),
        _ => std::panic::resume_unwind(Box::new(())),
    };
    scheme.define_function("parse", 1..=1, parse).unwrap();
    for (call, expected) in [
        (r#"(parse "12")"#, Value::Integer(12)),
        (
            r#"(parse "x")"#,
            text("parse: invalid digit found in string"),
        ),
        ("(parse 1)", text("parse: the Rust function panicked")),
        ("(parse)", text("parse: expected 1 argument, got 0")),
    ] {
        let guarded = format!("(guard (e (#t (error-object-message e))) {call})");
        assert_eq!(scheme.eval(&guarded).unwrap(), expected);
    }
}

#[test]
fn a_rust_function_may_take_any_number_of_arguments() {
    let mut scheme = Scheme::new().unwrap();
    let count = |arguments: &[Value]| Ok(Value::Integer(arguments.len() as i64));
    for (arity, given) in [
        (0..=usize::MAX, 0),
        (0..=usize::MAX, 70_000),
        (70_000..=70_000, 70_000),
    ] {
        scheme.define_function("count", arity, count).unwrap();
        let result = scheme.eval(&format!("(apply count (iota {given}))"));
        assert_eq!(result.unwrap(), Value::Integer(given));
    }
}

#[test]
fn exit_and_errors_leave_the_system_usable() {
    let mut scheme = Scheme::new().unwrap();
    let exit = scheme.eval("(define a 1) (exit 3)").unwrap_err();
    assert_eq!(exit.exit_status(), Some(3));
    assert_eq!(scheme.eval("(car a)").unwrap_err().exit_status(), None);
    assert_eq!(scheme.eval("a").unwrap(), Value::Integer(1));
}

#[test]
fn a_report_quotes_the_text_that_the_code_came_from() {
    let mut scheme = Scheme::new().unwrap();
    scheme.eval("(define (head x) (car x))").unwrap();
    for _ in 0..1100 {
        let report = scheme.eval("(head 5)").unwrap_err().to_string();
        assert!(report.contains("1 | (define (head x) (car x))"), "{report}");
    }
    let report = scheme.eval(" (cdr 5)").unwrap_err().to_string();
    assert_eq!(report, "eval:1:2: error: cdr: expected a pair, got 5");
}

#[test]
fn a_small_stack_bounds_nesting_but_not_recursion() {
    let work = || {
        let mut scheme = Scheme::new().unwrap();
        let deep = "(let count ((n 200000)) (if (= n 0) 0 (+ 1 (count (- n 1)))))";
        assert_eq!(scheme.eval(deep).unwrap(), Value::Integer(200_000));
        let nested = format!("{}0{}", "(+ 1 ".repeat(5000), ")".repeat(5000));
        let error = scheme.eval(&nested).unwrap_err();
        assert!(error.to_string().contains("nested"), "{error}");
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread.spawn(work).unwrap().join().unwrap();
}

#[test]
#[ignore = "it copies sixteen million elements"]
fn shared_structure_does_not_unfold_without_end() {
    let doubled = "(do ((n 0 (+ n 1)) (x 1 (make-vector 1000 x))) ((= n 10) x))";
    let Value::Vector(items) = Scheme::new().unwrap().eval(doubled).unwrap() else {
        panic!("a vector is copied")
    };
    assert!(matches!(
        items[..],
        [Value::Vector(_), .., Value::Object(_)]
    ));
}
