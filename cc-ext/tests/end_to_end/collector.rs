//! Runs `examples/` and the collector's C clients in `tests/collector/`, most of which have a bug
//! planted for the lab to find.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::harness::CC_EXT;

/// The status with which the lab ends a process.
const BUG_FOUND: Option<i32> = Some(70);

struct Outcome {
    status: Option<i32>,
    output: String,
    errors: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn outcome(command: &mut Command, gc_flags: &str) -> Outcome {
    let run = command
        .current_dir(root())
        .env("MCLOSURE_GC", gc_flags)
        .output()
        .unwrap();
    let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome {
        status: run.status.code(),
        output,
        errors,
    }
}

fn cc_ext(flags: &str) -> Command {
    let mut command = Command::new(CC_EXT);
    command.args(flags.split_whitespace());
    command
}

fn run(flags: &str, file: &str, gc_flags: &str) -> Outcome {
    outcome(cc_ext(flags).args(["--run", file]), gc_flags)
}

#[track_caller]
fn assert_prints(outcome: Outcome, expected: &str) {
    assert_eq!(
        (outcome.status, &*outcome.output, &*outcome.errors),
        (Some(0), expected, "")
    );
}

fn expected(example: &str) -> String {
    fs::read_to_string(root().join(format!("examples/{example}.out"))).unwrap()
}

/// The client's bug goes unseen in a plain run, and is reported with all of `phrases` in the lab.
#[track_caller]
fn assert_caught(client: &str, gc_flags: &str, phrases: &[&str]) {
    let file = format!("tests/collector/{client}.c");
    assert_prints(run("-O2", &file, ""), "5\n");
    for level in ["-O0", "-O2"] {
        let Outcome { status, errors, .. } = run(level, &file, gc_flags);
        assert_eq!(status, BUG_FOUND, "{level}: {errors}");
        for phrase in phrases {
            assert!(
                errors.contains(phrase),
                "{level}: no `{phrase}` in\n{errors}"
            );
        }
    }
}

#[test]
fn a_tree_is_flattened_in_every_mode() {
    let flatten = |flags, gc_flags| {
        assert_prints(
            run(flags, "examples/flatten.c", gc_flags),
            &expected("flatten"),
        )
    };
    flatten("-O0 -Wunscanned-root", "--gc-stress");
    for gc_flags in [
        "",
        "--gc-stress",
        "--gc-stress=random:1 --gc-verify",
        "--gc=semispace --gc-stress=9",
    ] {
        flatten("-O2", gc_flags);
    }
}

#[test]
fn a_computation_is_captured_and_resumed() {
    for level in ["-O0", "-O2"] {
        assert_prints(run(level, "examples/capture.c", ""), &expected("capture"));
    }
}

#[test]
fn optimisation_defeats_a_direct_scan_but_not_a_closure() {
    let run = |level| run(level, "examples/direct-scan.c", "");
    assert_prints(run("-O0"), "direct scan: updated\nclosure: updated\n");
    assert_prints(run("-O2"), "direct scan: STALE\nclosure: updated\n");
}

#[test]
fn the_whole_interface_works() {
    for gc_flags in ["", "--gc-stress --gc-verify", "--gc=semispace --gc-stress"] {
        assert_prints(run("-O2", "tests/collector/interface.c", gc_flags), "ok\n");
    }
}

#[test]
fn a_program_links_with_the_static_library() {
    // Cargo leaves a dependency's libraries beside the tests, with a hash in their names.
    let folder = std::env::current_exe().unwrap().with_file_name("");
    let is_archive = |name: &str| name.starts_with("libmclosure_gc") && name.ends_with(".a");
    let archives = fs::read_dir(folder).unwrap().flatten();
    let archives = archives.filter(|entry| is_archive(&entry.file_name().to_string_lossy()));
    let archive = archives
        .max_by_key(|entry| entry.metadata().unwrap().modified().unwrap())
        .unwrap();

    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join("flatten");
    assert_prints(
        outcome(
            cc_ext("-O2 examples/flatten.c -o")
                .arg(&program)
                .arg(archive.path()),
            "",
        ),
        "",
    );
    let Outcome { output, errors, .. } =
        outcome(&mut Command::new(program), "--gc-stress=100 --gc-stats");
    assert_eq!(output, expected("flatten"));
    assert!(errors.starts_with("collections: 20\n"), "{errors}");
}

#[test]
fn a_missed_root_is_caught() {
    let phrases = [
        "use of the stale pointer",
        "`struct pair`",
        "collection 3 freed",
        "Cause: a missed root",
    ];
    assert_caught("missed-root", "--gc-stress", &phrases);
    assert_caught("missed-root", "--gc-stress --gc=semispace", &phrases);
    let phrases = [
        "a root holds the stale pointer",
        "collection 2 freed",
        "Cause: a missed root",
    ];
    assert_caught("stale-root", "--gc-stress --gc-verify", &phrases);
}

#[test]
fn a_missed_barrier_is_caught() {
    let phrases = ["word 1 of a `struct pair`", "Cause: a missed write barrier"];
    assert_caught("missed-barrier", "--gc-stress", &phrases);
    assert_caught(
        "missed-barrier",
        "--gc-stress --gc-verify",
        &["not in the remembered set", phrases[0], phrases[1]],
    );
}

#[test]
fn a_stale_pointer_is_caught() {
    let phrases = [
        "`struct pair`",
        "collection 2 moved to 0x",
        "Cause: a stale copy",
    ];
    assert_caught("stale-pointer", "--gc-stress", &phrases);
}

#[test]
fn a_field_that_a_layout_omits_is_caught() {
    let phrases = ["word 1 of a `struct pair`", "layout does not list"];
    assert_caught("missed-field", "--gc-stress", &phrases);
}

#[test]
fn a_root_in_the_middle_of_an_object_is_caught() {
    for gc_flags in ["--gc-stress", "--gc-verify --gc-stress"] {
        assert_caught("inner-root", gc_flags, &["the middle of an object"]);
    }
}

#[test]
fn an_overwritten_header_is_caught() {
    let phrases = [
        "is corrupt",
        "after an array of 16 bytes",
        "Cause: a write past the end",
    ];
    assert_caught("overrun", "--gc-verify", &phrases);
}

#[test]
fn the_compiler_sees_the_missed_root_too() {
    let errors = run("-Wunscanned-root", "tests/collector/missed-root.c", "").errors;
    assert!(
        errors.contains("second") && errors.contains("[-Wunscanned-root]"),
        "{errors}"
    );
}

#[test]
fn a_bad_flag_in_the_environment_is_explained() {
    let Outcome { status, errors, .. } = run("", "examples/flatten.c", "--gc=fast");
    assert_eq!(status, BUG_FOUND);
    assert_eq!(
        errors,
        "gc: MCLOSURE_GC: --gc takes `generational` or `semispace`, not `fast`\n"
    );
}
