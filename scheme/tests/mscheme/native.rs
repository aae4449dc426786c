//! The native tier's dealings with the system.

use std::io;
use std::os::unix::process::CommandExt;

use crate::harness;

const HOT_LOOP: &str = "(do ((i 0 (+ i 1)) (sum 0 (+ sum i))) ((= i 100000) sum))";

#[test]
fn the_interpreter_carries_on_where_executable_memory_is_refused() {
    const PR_SET_MDWE: libc::c_int = 65;
    const PR_GET_MDWE: libc::c_int = 66;
    // SAFETY: the call only reads a flag of this process.
    if unsafe { libc::prctl(PR_GET_MDWE, 0, 0, 0, 0) } < 0 {
        return eprintln!("skipped: this kernel cannot refuse executable memory");
    }
    let mut command = harness::mscheme();
    // SAFETY: the child makes one system call before it is replaced.
    unsafe {
        command.pre_exec(|| match libc::prctl(PR_SET_MDWE, 1, 0, 0, 0) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        })
    };
    let outcome = harness::run(command.args(["--jit-stats", "-p", HOT_LOOP]), b"");
    assert_eq!(outcome.stdout, "4999950000\n");
    assert!(
        outcome.stderr.starts_with("compiled: 0\n"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn the_perf_map_names_each_compiled_procedure() {
    let program = format!("(define (summing) {HOT_LOOP}) (summing)");
    let mut command = harness::mscheme();
    let mut child = command
        .args(["--perf-map", "-e", &program])
        .spawn()
        .unwrap();
    assert!(harness::wait(&mut child).success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let [address, size, name] = map.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("not one entry: {map}");
    };
    assert!(
        [address, size]
            .iter()
            .all(|hex| usize::from_str_radix(hex, 16).is_ok())
    );
    assert_eq!(name, "scheme:summing");
}

/// Its IR has some 300,000 nodes, which a run would have to last for seconds to afford.
#[test]
#[cfg_attr(
    not(target_arch = "x86_64"),
    ignore = "no run is short under an emulator"
)]
fn a_huge_procedure_is_not_compiled_for_a_short_run() {
    let variables = (0..55).map(|n| format!("(v{n} (vector-ref v {n}))"));
    let uses = (0..900).map(|n| format!("(set-car! p (cons (car v{0}) v{0}))", n % 55));
    let source = format!(
        "(define (huge v p) (when v (let ({}) {})))
         (let loop ((i 0)) (when (< i 1500000) (huge #f #f) (loop (+ i 1))))
         (define p (list 0))
         (huge (make-vector 55 '(1)) p)
         (write p)",
        String::from_iter(variables),
        String::from_iter(uses)
    );
    let outcome =
        harness::run_script_with(harness::mscheme().arg("--jit-stats"), source.as_bytes());
    assert_eq!(outcome.stdout, "((1 1))");
    let bytes = (outcome.stderr.lines()).find_map(|line| line.strip_prefix("code bytes: "));
    assert!(
        bytes.unwrap().parse::<usize>().unwrap() < 10_000,
        "{}",
        outcome.stderr
    );
}
