//! Each protection that a flag asks for stops the fault that it is meant to stop, and nothing else.

use mclosure_jit::Target;

use crate::harness::{Project, Tools, each_target};

const OVERRUNS: &str = include_str!("../../../tests/protections/overruns.c");
const OBJECT_SIZES: &str = include_str!("../../../tests/protections/object_sizes.c");
const EXPECT: &str = include_str!("../../../tests/c/expect.h");
const BRANCHES: &str = include_str!("../../../tests/protections/branches.c");
const CLASH: &str = include_str!("../../../tests/protections/clash.c");

/// Each case must run with a length that fits, and be stopped with one that does not.
#[track_caller]
fn stops(tools: &Tools, flags: &str, cases: &str, complaint: &str) {
    let Tools { cc, run, .. } = tools;
    let project = Project::new(&[("a.c", OVERRUNS)]);
    project.run(&format!("{cc} {flags} a.c; {run} ./a.out trailing 99"));
    for case in cases.split(' ') {
        let script = format!(
            "ulimit -c 0; {run} ./a.out {case} 8; {run} ./a.out {case} 10 2>&1 || echo status $?"
        );
        let output = project.run(&script);
        assert!(
            output.contains(complaint) && output.ends_with("status 134\n"),
            "{cc} {flags}, {case}: {output}"
        );
    }
}

#[test]
fn a_guard_notices_an_overrun() {
    each_target(|tools| {
        for (flags, cases) in [
            ("-O0 -fstack-protector", "array beside asked"),
            ("-O2 -fstack-protector-strong", "array scalar beside"),
            ("-O2 -fstack-protector-explicit", "asked"),
        ] {
            stops(tools, flags, cases, "stack smashing detected");
        }
    });
}

#[test]
fn only_the_frames_that_are_asked_for_have_a_guard() {
    let project = Project::new(&[(
        "a.c",
        "void use(void *); ATTRIBUTE int f(int x) { BODY; return x; }",
    )]);
    for (flag, attribute, body, is_guarded) in [
        ("-all", "", "", true),
        ("-all", "no_stack_protector", "", false),
        ("-all -fno-stack-protector", "stack_protect", "", false),
        ("-strong", "", "use(0)", false),
        ("", "", "use(&x)", false),
        ("", "", "use(__builtin_alloca(x))", true),
        ("-explicit", "", "char b[9]; use(b)", false),
    ] {
        let names = project.run(&format!(
            "cc-ext -c -fstack-protector{flag} '-DATTRIBUTE=__attribute__(({attribute}))' \
             '-DBODY={body}' a.c; nm a.o"
        ));
        assert_eq!(
            names.contains("__stack_chk_fail"),
            is_guarded,
            "{flag} {attribute} {body}"
        );
    }
}

#[test]
fn fortified_calls_stop_short_of_an_overrun() {
    each_target(|tools| {
        let cases = "string bytes constant format input inlined heap member percent_n \
            allocator descriptor creating";
        stops(tools, "-O2 -D_FORTIFY_SOURCE=2", cases, " ***");
        stops(
            tools,
            "-O1 -D_FORTIFY_SOURCE=3",
            "dynamic",
            "buffer overflow detected",
        );
    });
    let script = "cc-ext -O2 -D_FORTIFY_SOURCE=1 a.c; ./a.out member 20; ./a.out percent_n 20";
    Project::new(&[("a.c", OVERRUNS)]).run(script);
}

#[test]
fn fortification_outlasts_preprocessing() {
    let headers = "#include <stdio.h>\n#undef _FORTIFY_SOURCE\n#include \"a.c\"\n";
    let project = Project::new(&[("a.c", OVERRUNS), ("undefines.c", headers)]);
    let fortified = "cc-ext -O2 -D_FORTIFY_SOURCE=2";
    for build in [
        format!("{fortified} -E a.c -o a.i; cc-ext -O2 a.i"),
        format!("{fortified} -E -P a.c -o a.i; cc-ext -O2 a.i"),
        format!("{fortified} -E -P a.c | cc-ext -E -P - | cc-ext -O2 -x c -"),
        format!("{fortified} undefines.c"),
        format!("{fortified} -isystem /usr/include/$(cc-ext -dumpmachine) a.c"),
        "cc-ext -O2 '-D_FORTIFY_SOURCE=(LEVEL)' -DLEVEL=2 a.c".into(),
    ] {
        project.run(&build);
        for case in ["string", "inlined", "member", "descriptor"] {
            let script =
                format!("ulimit -c 0; ./a.out {case} 8; ./a.out {case} 10 2>&1 || echo $?");
            let output = project.run(&script);
            let is_stopped = output.contains(" ***") && output.ends_with("134\n");
            assert!(is_stopped, "{build}, {case}: {output}");
        }
    }
}

#[test]
fn fortification_leaves_alone_what_is_not_the_librarys() {
    let project = Project::new(&[
        ("a.lds", "#include <limits.h>\nsize = INT_MAX;\n"),
        (
            "a.c",
            "#include <string.h>\nint poll(char *, long, int);
             int f(void) { char b[2]; return poll(b, 9, 0); }",
        ),
    ]);
    let cc = "cc-ext -O2 -D_FORTIFY_SOURCE=2";
    let script = project.run(&format!("{cc} -E -P -x c a.lds"));
    assert_eq!(script, "size = 0x7fffffff;\n");
    assert!(
        !project
            .run(&format!("{cc} --emit=c a.c"))
            .contains("#pragma")
    );
    assert_eq!(project.run(&format!("{cc} -c a.c; nm -uj a.o")), "poll\n");
}

#[test]
fn inlining_brings_the_sizes_of_objects_to_light() {
    each_target(|Tools { cc, run, .. }| {
        let project = Project::new(&[("a.c", OBJECT_SIZES), ("expect.h", EXPECT)]);
        for flags in ["-O1", "-O2 -g"] {
            let script = format!("{cc} {flags} --verify-ir a.c; {run} ./a.out");
            assert_eq!(project.run(&script), "");
        }
    });
}

/// On aarch64 glibc's guards are 64 KiB, and compilers count on that.
#[cfg(target_arch = "x86_64")]
#[test]
fn no_frame_leaps_a_guard_page() {
    let script = "cc-ext -O2 -fstack-clash-protection a.c; ./a.out";
    assert_eq!(Project::new(&[("a.c", CLASH)]).run(script), "0\n");
}

/// qemu's processor has both features, which a real one may lack.
#[test]
fn stray_branches_and_forged_returns_fault_on_aarch64() {
    each_target(|Tools { cc, run, target }| {
        if *target != Target::Aarch64 || run.is_empty() {
            return;
        }
        let project = Project::new(&[("a.c", BRANCHES)]);
        // A signature has only seven bits, so one key in 128 lets a forgery through.
        let status = |flags: &str| {
            project.run(&format!(
                "ulimit -c 0; {cc} -O2 -static -nostdlib -mbranch-protection={flags} a.c
                 for key in 1 2 3 4; do {run} -seed $key ./a.out || {{ echo $?; break; }}; done"
            ))
        };
        assert_eq!(status("standard"), "");
        assert_eq!(status("none -DFORGE"), "");
        assert_eq!(status("bti -DMISS"), "132\n");
        assert_eq!(status("pac-ret -DFORGE"), "139\n");
    });
}

#[test]
fn objects_claim_only_the_protections_that_they_bear() {
    let source = "int setjmp(void *); void *place[30];
        int f(int x) { static void *l[] = {&&a}; goto *l[x]; a: return setjmp(place) ? 3 : 4; }
        #ifdef JUMPS
        void g(void) { __builtin_longjmp(place, 1); }
        #endif";
    let project = Project::new(&[("a.c", source)]);
    let cc = "cc-ext --target=x86_64-linux-gnu -O2 -fcf-protection";
    let notes = |flags| project.run(&format!("{cc}{flags} -c a.c; readelf -n a.o"));
    assert!(notes("").contains("feature: IBT, SHSTK\n"));
    assert!(notes(" -DJUMPS").contains("feature: IBT\n"));
    assert!(notes("=return").contains("feature: SHSTK\n"));
    assert_eq!(notes("=none"), "");
    assert_eq!(
        project.run(&format!("{cc} --emit=asm a.c | grep -c endbr64")),
        "3\n"
    );
}
