//! `--emit=c`: the translation, built by other compilers, does what the original does.

use std::process::Command;

use crate::harness::{CC_EXT, Case, Project, compare, each_case, has_tool, output_of};

/// A test file says `// translation: refused` if it has no translation.
fn translates_and_runs(case: &Case, compilers: &[&[&str]]) -> Result<(), String> {
    let directory = tempfile::tempdir().unwrap();
    let (source, program) = (directory.path().join("out.c"), directory.path().join("out"));
    let translated = output_of(
        case.command(CC_EXT)
            .args(["--emit=c", case.file_name(), "-o"])
            .arg(&source),
    );
    if case.setting("translation") == ["refused"] {
        let is_refused = translated.is_err_and(|message| message.contains("cannot translate to C"));
        return (is_refused && !source.exists())
            .then_some(())
            .ok_or("it was not refused".into());
    }
    translated?;
    for compiler in compilers.iter().filter(|compiler| has_tool(compiler[0])) {
        let mut command = Command::new(compiler[0]);
        command
            .args(&compiler[1..])
            .arg("-Werror=incompatible-pointer-types")
            .arg(&source);
        output_of(command.args(["-lm", "-pthread", "-o"]).arg(&program))?;
        compare(
            &output_of(&mut Command::new(&program))?,
            &case.sibling("out").unwrap_or_default(),
        )?;
    }
    Ok(())
}

/// Clang has no nested functions, so it also shows that none is left.
#[test]
fn closure_programs_run_under_gcc_and_clang() {
    each_case("closures", |case| {
        translates_and_runs(
            case,
            &[&["gcc", "-O2"], &["clang", "-O0"], &["clang", "-O3"]],
        )
    });
}

#[test]
fn plain_closure_code_becomes_standard_c() {
    let source = r#"
        #include <stdio.h>
        typedef long ref __attribute__((gc_ref));
        static int apply(int (*f).(int), int (*g) lightweight (int)) { return f(g(1)); }
        int main(void) {
            __label__ done;
            ref mclosure = 20;
            int mclosure add(int n) { return n + mclosure; }
            int twice lightweight (int n) { if (n > 1) goto done; return 2 * n; }
            printf("%d\n", apply(add, twice));
            twice(2);
            return 1;
        done:
            return 0;
        }"#;
    let project = Project::new(&[("a.c", source)]);
    let output = project.run("cc-ext --emit=c a.c -o b.c; cc -std=c99 -pedantic-errors -Wall -Wextra -Werror b.c -o b; ./b");
    assert_eq!(output, "22\n");
}

#[test]
fn register_alone_still_declares_an_int() {
    let source = "
        int n = 1;
        int main(void) { register n = 7; int get(void) { return n; } n++; return get() != 8; }";
    let script = "cc-ext -w --emit=c a.c -o b.c; cc b.c -o b; ./b; grep -c 'int n = 7' b.c";
    assert_eq!(Project::new(&[("a.c", source)]).run(script), "1\n");
}

/// The structure would move to file scope without it.
#[test]
fn pragma_pack_beside_nested_functions_is_refused() {
    let source = r#"
        int main(void) {
            _Pragma("pack(1)") struct { char c; long l; } packed;
            int size(void) { return sizeof packed; }
            return size();
        }"#;
    Project::new(&[("a.c", source)]).fails("cc-ext --emit=c a.c", "'#pragma pack' is inside");
}

#[test]
fn only_system_headers_stay_unexpanded() {
    let source = r#"
        #define _GNU_SOURCE
        #include <errno.h>
        #include <string.h>
        #include <own.h>
        #include <mclosure/gc.h>
        #undef errno
        int main(void) { int errno = OWN; return *strchrnul("a", 'b') + errno - own(); }"#;
    let project = Project::new(&[
        ("a.c", source),
        (
            "include/own.h",
            "#define OWN 3\nstatic int own(void) { return 3; }",
        ),
    ]);
    let text = project.run("cc-ext -Iinclude --emit=c a.c");
    assert!(
        text.contains("#include <string.h>") && !text.contains("memmem"),
        "{text}"
    );
    project.run("cc-ext -Iinclude --emit=c a.c -o b.c; cc -O1 -Werror=implicit-function-declaration b.c -o b; ./b");
}

/// Ten million rounds overflow the stack unless the calls are jumps.
#[test]
fn tail_calls_after_a_closures_block_survive() {
    let source = r#"
        #include <stdio.h>
        typedef long (*step) mclosure (long, long);
        __attribute__((noinline)) void call(void (*f) mclosure (void)) { f(); }
        static step volatile again;
        static long count mclosure (long left, long total) {
            if (left == 0) return total;
            do {
                void add mclosure (void) { total += left; }
                call(add);
                if (left % 2) break;
                total++;
            } while (0);
            __attribute__((musttail)) return again(left - 1, total);
        }
        int main(void) { again = count; printf("%ld\n", count(10000000, 0)); }"#;
    let project = Project::new(&[("a.c", source)]);
    project.run("cc-ext --emit=c a.c -o b.c");
    for compiler in ["gcc -O2", "clang -O0"]
        .into_iter()
        .filter(|it| has_tool(it.split(' ').next().unwrap()))
    {
        assert_eq!(
            project.run(&format!("{compiler} b.c -o b; ./b")),
            "50000010000000\n"
        );
    }
}

#[test]
fn musttail_stays_wherever_clang_can_take_it() {
    let source = r#"
        #define TAIL __attribute__((musttail)) return
        static long sum(long a, long b) { return a + b; }
        static long twice(long a) { TAIL sum(a, a); }
        static long apply(long (*f) mclosure (long), long a) { TAIL f(a); }
        int main(void) {
            long turns = 0;
            long count mclosure (long left) {
                if (left == 0) TAIL twice(turns);
                turns++;
            labelled:
                TAIL count(left - 1);
            }
            return apply(count, 10000000) != 20000000;
        }"#;
    if has_tool("clang") {
        Project::new(&[("a.c", source)]).run("cc-ext --emit=c a.c -o b.c; clang b.c -o b; ./b");
    }
}
