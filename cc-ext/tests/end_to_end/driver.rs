//! The command line, used as people, Makefiles and configure scripts use `cc`.

use crate::harness::{Project, has_tool};

const MAIN: &str = "#include <stdio.h>\n#include \"answer.h\"\n\
    int main(void) { printf(\"%d\\n\", answer()); }\n";
const HEADER: &str = "int answer(void);\n#ifndef BASE\n#define BASE 40\n#endif\n";
const ANSWER: &str =
    "#include \"answer.h\"\nint extra = 2;\nint answer(void) { return BASE + extra; }\n";

fn project() -> Project {
    Project::new(&[("main.c", MAIN), ("answer.h", HEADER), ("answer.c", ANSWER)])
}

#[test]
fn sources_objects_and_archives_link() {
    let project = project();
    assert_eq!(project.run("cc-ext main.c answer.c; ./a.out"), "42\n");
    assert_eq!(
        project.run("cc-ext -c main.c answer.c; cc-ext main.o answer.o -oa; ./a"),
        "42\n"
    );
    let script = "ar rc libanswer.a answer.o; cc-ext -O3 -static main.c -L . -lanswer -o b; ./b";
    assert_eq!(project.run(script), "42\n");
    project.fails("cc-ext main.c -o c", "undefined reference to `answer'");
    assert!(!project.has("c"));
}

/// The names are those that gcc 12 gives.
#[test]
fn temporaries_are_kept_on_request() {
    let project = Project::new(&[
        (
            "src/a.c",
            "#define SEVEN 7\nint main(void) { return SEVEN; }",
        ),
        ("src/b.c", "int b;"),
        ("src/more/a.c", "int more;"),
        ("src/bad.c", "int x = y;"),
    ]);
    let files_after = |script: &str| {
        project.run(&format!(
            "rm -rf w; mkdir -p w/o; cd w; s=../src; {script}; find * -type f | sort | xargs"
        ))
    };
    for (flags, files) in [
        (" -c $s/a.c", "a.i a.o a.s"),
        ("=obj -c $s/a.c -o o/z.c.o", "o/z.c.i o/z.c.o o/z.c.s"),
        ("=cwd -save-temps -c $s/a.c -o o/z.o", "o/z.o z.i z.s"),
        (" -c $s/a.c -o /dev/null", "a.i a.s"),
        (" -c $s/bad.c || true", "bad.i"),
        (" -E $s/a.c -o z", "z"),
        (" $s/a.c", "a.i a.o a.out a.s"),
        (
            " $s/a.c $s/b.c -o o/a",
            "o/a o/a-a.i o/a-a.o o/a-a.s o/a-b.i o/a-b.o o/a-b.s",
        ),
        (
            "=cwd -shared $s/b.c -o o/l.so",
            "l.so-b.i l.so-b.o l.so-b.s o/l.so",
        ),
    ] {
        let script = format!("cc-ext -save-temps{flags}");
        assert_eq!(files_after(&script).trim_end(), files, "{script}");
    }
    let script = "cc-ext -save-temps src/more/a.c src/a.c -o p; ./p || echo $?
        for kept in p-a.i p-a.o; do cc-ext $kept; ./a.out || echo $?; done";
    assert_eq!(project.run(script), "7\n7\n7\n");
    project.fails(
        "cc-ext -save-temps src/a.c p-a.o -o p",
        "p-a.o is also an input",
    );
}

#[test]
fn tentative_definitions_are_shared_only_on_request() {
    let project = Project::new(&[
        (
            "a.c",
            "int shared; void set(void); int main(void) { set(); return shared; }",
        ),
        ("b.c", "int shared; void set(void) { shared = 7; }"),
    ]);
    assert_eq!(
        project.run("cc-ext -O2 -fcommon a.c b.c; ./a.out || echo $?"),
        "7\n"
    );
    project.fails("cc-ext a.c b.c", "multiple definition of `shared'");
}

#[test]
fn shared_libraries_link_and_load() {
    let project = project();
    project.run("cc-ext -O2 -fPIC -shared answer.c -Wl,-soname,libanswer.so -o libanswer.so");
    assert_eq!(
        project.run("cc-ext main.c -L. -lanswer -Wl,-rpath,.; ./a.out"),
        "42\n"
    );
    assert_eq!(project.run("cc-ext -L. -lanswer --run main.c"), "42\n");
    project.run("cc-ext -fPIC -fvisibility=hidden -shared answer.c -o libanswer.so");
    project.fails("cc-ext -L. -lanswer --run main.c", "answer");
}

#[test]
fn assembly_is_handed_on_and_the_stack_stays_unexecutable() {
    let project = Project::new(&[
        (
            "main.c",
            "extern int value; int main(void) { return value; }",
        ),
        (
            "value.S",
            ".data\n.globl value\n.balign 4\nvalue: .long VALUE\n",
        ),
    ]);
    assert_eq!(
        project.run("cc-ext -DVALUE=7 main.c value.S; ./a.out || echo $?"),
        "7\n"
    );
    assert!(
        project
            .run("readelf -lW a.out | grep GNU_STACK")
            .contains(" RW ")
    );
}

#[test]
fn run_passes_arguments_input_and_status() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <math.h>\n\
        static void bye(void) { puts(\"bye\"); }\n\
        int main(int argc, char **argv) { atexit(bye);\n\
          printf(\"%s %s %c %g\\n\", argv[0], argv[1], getchar(), cbrt(argc + 5)); return 3; }";
    let project = Project::new(&[("a.c", source)]);
    let output = project.run("echo x | cc-ext -lm --run -O1 a.c -o --help || echo $?");
    assert_eq!(output, "a.c -o x 2\nbye\n3\n");
    assert_eq!(self::project().run("cc-ext answer.c --run main.c"), "42\n");
}

#[test]
fn macros_and_forced_includes_apply_in_order() {
    let project = project();
    project.write("base.h", b"#define BASE (ONE + TWICE(4))\n");
    project.write("flags", b"-DONE '-DTWICE(x)=x * 2'\n-include base.h");
    assert_eq!(
        project.run("cc-ext -DBASE=1 -UBASE @flags answer.c --run main.c"),
        "11\n"
    );
    let version = |flag| {
        project.run(&format!(
            "echo __STDC_VERSION__ linux | cc-ext {flag} -E -P -"
        ))
    };
    assert_eq!(version("-std=c99"), "199901L linux\n");
    assert_eq!(version("-std=gnu11"), "201112L 1\n");
}

#[test]
fn make_rules_name_the_headers() {
    let project = project();
    assert_eq!(
        project.run("cc-ext -MM main.c"),
        "main.o: main.c \\\n answer.h\n"
    );
    assert!(project.run("cc-ext -M main.c").contains("/stdio.h"));
    let script = "mkdir out; cc-ext -MMD -MP -c main.c -o out/m.o; cat out/m.d";
    assert_eq!(
        project.run(script),
        "out/m.o: main.c \\\n answer.h\nanswer.h:\n"
    );
    let script = "cc-ext -MMD -MF deps -MT x -MQ 'a $b' -c answer.c; cat deps";
    assert_eq!(project.run(script), "x a\\ $$b: answer.c \\\n answer.h\n");
}

#[test]
fn make_builds_and_rebuilds() {
    if !has_tool("make") {
        return;
    }
    let project = project();
    let makefile = "CFLAGS = -Os -g -Wall -Wextra -pipe -march=native -fno-strict-aliasing -MD -pthread\n\
        main: main.o answer.o\n-include *.d\n";
    project.write("Makefile", makefile.as_bytes());
    assert_eq!(project.run("make -s CC=cc-ext; ./main"), "42\n");
    let script = "touch -d yesterday *; sed -i s/40/50/ answer.h; make -s CC=cc-ext; ./main";
    assert_eq!(project.run(script), "52\n");
}

#[test]
fn warnings_can_be_silenced_or_made_errors() {
    let project = Project::new(&[("a.c", "static a;\n"), ("system/b.h", "static b;\n")]);
    let messages = |flags| project.run(&format!("cc-ext -fsyntax-only {flags} a.c 2>&1"));
    assert!(messages("").starts_with("a.c:1:8: warning:"));
    assert!(messages("-Werror -Wno-error=implicit-int").starts_with("a.c:1:8: warning:"));
    assert_eq!(messages("-w -Werror"), "");
    assert_eq!(messages("-Wno-implicit-int"), "");
    assert!(!messages("-isystem system -include b.h").contains("b.h"));
    project.fails("cc-ext -c -Werror a.c", "[-Werror=implicit-int]");
    project.fails("cc-ext -c -Werror=implicit-int a.c", "a.c:1:8: error:");
}

#[test]
fn failure_leaves_no_output_and_spares_the_inputs() {
    let project = project();
    project.write("bad.c", b"int a = ;\n");
    project.fails("touch bad.o; cc-ext -c bad.c answer.c", "bad.c:1:9: error:");
    assert!(!project.has("bad.o") && project.has("answer.o"));
    project.fails("cc-ext main.c answer.c -o ./main.c", "is also an input");
    project.fails("cc-ext -o main.c main", "cannot read main");
    assert_eq!(project.run("cat main.c"), MAIN);
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let project = project();
    for (flags, complaint) in [
        ("", "no input files"),
        ("-c missing.c", "cannot read missing.c"),
        ("main.c -o", "'-o' needs a value"),
        ("--frobnicate main.c", "unknown flag '--frobnicate'"),
        ("-c main.c answer.c -o x.o", "several sources"),
        ("-c main.c -o nowhere/x.o", "cannot write nowhere/x.o"),
        ("-m32 main.c", "'-m32' is not supported"),
        ("-fexec-charset=IBM1047 main.c", "is not supported"),
        ("-O=2 main.c", "unknown flag"),
        ("--dump-after=prmote main.c", "unknown pass 'prmote'"),
        ("-std=c++17 main.c", "unknown language standard"),
        ("--target=riscv64-linux-gnu main.c", "unknown target"),
        ("main.cpp", "is not C"),
        ("--run", "needs a source file"),
        ("--run answer.c", "no 'main'"),
    ] {
        project.fails(&format!("cc-ext {flags}"), complaint);
    }
    project.fails(
        "CC_EXT_LINKER=cc-ext cc-ext main.c answer.c",
        "is cc-ext itself",
    );
}

#[test]
fn only_the_last_standard_counts() {
    let project = Project::new(&[("a.c", "__GNUC_STDC_INLINE__ \"??!\"\n")]);
    assert_eq!(
        project.run("cc-ext -E -P -std=c89 -std=gnu11 a.c"),
        "1 \"??!\"\n"
    );
}

#[test]
fn the_collector_is_linked_only_when_it_is_used() {
    let project = project();
    project.write(
        "a.c",
        b"#include <mclosure/gc.h>\nint main(void) { return !gc_collect(0); }",
    );
    project.write("b.c", b"int main(void) {}");
    project.run("cc-ext a.c -o a && ./a && grep -q gc_finish_ a");
    project.run("cc-ext b.c -o b && ! grep -q gc_finish_ b");
    assert!(!project.run("! cc-ext main.c 2>&1").contains("mclosure"));
}

/// As with gcc.
#[test]
fn the_parts_of_a_complex_number_need_no_libm() {
    let source = r#"
        #include <complex.h>
        #include <stdio.h>
        int main(int n) {
            double complex z = n + 2 * I;
            printf("%g %g %Lg", creal(z), cimagf(z), cimagl(conj(z)));
        }"#;
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(project.run("cc-ext a.c; ./a.out"), "1 2 -2");
}

#[test]
fn utf16_is_named() {
    let project = project();
    for bytes in [&b"\xFF\xFEi\0"[..], b"\xFE\xFF\0i", b"i\0n\0", b"\0i\0n"] {
        project.write("answer.h", bytes);
        project.fails("cc-ext -E main.c", "answer.h is in UTF-16");
    }
}

#[test]
fn questions_are_answered() {
    let project = project();
    assert!(project.run("cc-ext --version").starts_with("cc-ext "));
    assert!(project.run("cc-ext --help").contains("--run"));
    assert_eq!(
        project.run("cc-ext --target aarch64-linux-gnu -dumpmachine"),
        "aarch64-linux-gnu\n"
    );
    assert!(
        project
            .run("cc-ext -print-file-name=libc.so")
            .starts_with('/')
    );
}

#[test]
fn listings_show_the_static_chain() {
    let project = Project::new(&[(
        "a.c",
        "int call(int (*f) mclosure (int)) { return f(1) + 1; }",
    )]);
    assert!(project.run("cc-ext -O2 --emit=ir a.c").contains("call"));
    assert!(
        project
            .run("cc-ext -O2 --emit=asm --target=x86_64-linux-gnu a.c")
            .contains("r10")
    );
    assert!(
        project
            .run("cc-ext -O2 -S --target=aarch64-linux-gnu a.c; cat a.s")
            .contains("x18")
    );
}

#[test]
fn gdb_shows_lines_through_nested_functions() {
    if !has_tool("gdb") {
        return;
    }
    let source = "#include <stdlib.h>\n\
        int apply(int (*f) mclosure (int)) {\n  return f(1) + 1;\n}\n\
        int main(void) {\n  int inner mclosure (int x) {\n    abort();\n  }\n  return apply(inner);\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let trace = project.run("cc-ext -g a.c; gdb -nx -batch -ex run -ex backtrace ./a.out 2>&1");
    for (function, line) in [("inner", "a.c:7"), ("apply", "a.c:3"), ("main", "a.c:9")] {
        let is_frame = |frame: &str| frame.contains(function) && frame.ends_with(line);
        assert!(
            trace.lines().any(is_frame),
            "no {function} at {line} in\n{trace}"
        );
    }
    let stop = project.run("gdb -nx -batch -ex 'break apply' -ex run ./a.out 2>&1");
    assert!(stop.contains("3\t  return f(1) + 1;"), "{stop}");
}
