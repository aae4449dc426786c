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
