//! Runs `examples/` and the collector's C clients in `tests/collector/`, most of which have a bug
//! planted for the lab to find.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::harness::{CC_EXT, Project};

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
fn what_a_runtime_needs_works() {
    for gc_flags in [
        "",
        "--gc-verify",
        "--gc-stress --gc-verify",
        "--gc=semispace --gc-stress",
    ] {
        assert_prints(run("-O2", "tests/collector/runtime.c", gc_flags), "ok\n");
    }
}

#[test]
fn the_small_language_links_with_no_flag_and_runs_in_every_mode() {
    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join("lisp");
    let mut compile = cc_ext("-O2 -Wunscanned-root examples/language/lisp.c -o");
    assert_prints(outcome(compile.arg(&program), ""), "");
    let lisp = |gc_flags: &str| {
        outcome(
            Command::new(&program).arg("examples/language/demo.lisp"),
            gc_flags,
        )
    };
    let modes = fs::read_to_string(root().join("tests/collector/modes")).unwrap();
    for gc_flags in modes.lines() {
        assert_prints(lisp(gc_flags), &expected("language/demo"));
    }
    for allocation in [1, 100, 700] {
        let Outcome { status, errors, .. } = lisp(&format!("--gc-fail-at={allocation}"));
        assert_eq!((status, &*errors), (Some(1), "lisp: out of memory\n"));
    }
}

#[test]
fn partial_links_leave_the_collector_to_the_final_one() {
    let part = "#include <mclosure/gc.h>
        size_t NAME(void) { return gc_length(gc_allocate_bytes(gc_no_roots, 8)); }";
    let main = "unsigned long one(void), two(void); int main(void) { return one() + two() != 16; }";
    Project::new(&[("part.c", part), ("main.c", main)]).run(
        "cc-ext -DNAME=one -r part.c -o one.o
         cc-ext -DNAME=two -nostdlib -no-pie -Wl,-r part.c -o two.o
         cc-ext main.c one.o two.o; ./a.out",
    );
}

#[test]
fn another_compiler_can_use_the_exported_collector() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, program) = (scratch.path().display(), scratch.path().join("flatten"));
    assert_prints(
        outcome(&mut cc_ext(&format!("--export-collector={folder}")), ""),
        "",
    );
    let mut gcc = Command::new("gcc");
    gcc.args(["-Dmclosure=", "examples/flatten.c", "-lmclosure_gc", "-o"])
        .arg(&program);
    gcc.args([format!("-I{folder}/include"), format!("-L{folder}/lib")]);
    assert_eq!(outcome(&mut gcc, "").status, Some(0));
    let Outcome { output, errors, .. } =
        outcome(&mut Command::new(program), "--gc-stress=100 --gc-stats");
    assert_eq!(output, expected("flatten"));
    assert!(errors.starts_with("collections: 20\n"), "{errors}");
}

#[test]
fn the_walk_view_has_frames_variables_and_lines() {
    let scratch = tempfile::tempdir().unwrap();
    let page = scratch.path().join("walk.html");
    let flag = format!("--walk-view={}", page.display());
    let (file, stress) = ("examples/flatten.c", "--gc-stress=100");
    for (flags, gc_flags) in [
        (format!("-O2 {flag}"), stress.to_owned()),
        (String::new(), format!("{stress} {flag}")),
    ] {
        assert_prints(run(&flags, file, &gc_flags), &expected("flatten"));
        let text = fs::read_to_string(&page).unwrap();
        fs::remove_file(&page).unwrap();
        for part in [
            r#"{"function":"insert","line":{"file":"/"#,
            r#"flatten.c","number":48},"codeName":"scan""#,
            r#"{"function":"","line":null,"codeName":"gc_no_roots""#,
            r#"{"slot":"t","frame":2,"#,
            r#""object":"a `struct tree`""#,
            r#"[43,"    t = move(t);"]"#,
        ] {
            assert!(text.contains(part), "no {part}");
        }
    }
}

#[test]
fn a_stale_string_is_not_blamed_on_its_neighbour() {
    let phrases = ["It points to an array of 8 bytes", "Cause: a stale copy"];
    assert_caught("stale-text", "--gc-stress=3", &phrases);
}

#[test]
fn a_use_after_unpinning_is_caught() {
    assert_caught(
        "unpinned",
        "--gc-stress",
        &["`struct pair`", "collection 3 freed"],
    );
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
    let phrases = [phrases[0], "after an array of 2 references", phrases[2]];
    assert_caught("overrun-reference", "--gc-verify", &phrases);
}

#[test]
fn the_compiler_sees_the_missed_root_too() {
    let errors = run("-Wall", "tests/collector/missed-root.c", "").errors;
    assert!(
        errors.contains("second") && errors.contains("[-Wunscanned-root]"),
        "{errors}"
    );
}

#[test]
fn the_header_is_c99() {
    let program = "examples/flatten.c";
    assert_prints(
        run("-std=c99 -include stdio.h", program, ""),
        &expected("flatten"),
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
