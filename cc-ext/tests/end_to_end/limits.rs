//! Past a limit the answer is a short error; below it things work. Both hold with little stack
//! and a capped address space.

use crate::harness::Project;

const COMPILE: &str = "ulimit -s 1024; ulimit -v 4000000; cc-ext";

#[track_caller]
fn refused(source: &str, complaint: &str) {
    Project::new(&[("a.c", source)]).fails(&format!("{COMPILE} -c a.c"), complaint);
}

#[track_caller]
fn exits_with_7(source: &str) {
    let output = Project::new(&[("a.c", source)]).run(&format!("{COMPILE} --run a.c || echo $?"));
    assert_eq!(output, "7\n");
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

/// Copies of `line`, in which `@` counts from 1 and `^` from 0.
fn numbered(count: usize, line: &str) -> String {
    let copy = |n: usize| {
        line.replace('@', &n.to_string())
            .replace('^', &(n - 1).to_string())
    };
    (1..=count).map(copy).collect()
}

#[test]
fn deep_nesting_is_refused() {
    let too_deep = "nested more than 2000 deep";
    refused(
        &format!("int a = {};", nest("(", "1", ")", 200_000)),
        too_deep,
    );
    for (context, open, middle, close) in [
        ("#if @\n#endif", "(", "1", ")"),
        ("#if @\n#endif", "0 ? 0 : ", "1", ""),
        ("int a = @;", "- ", "1", ""),
        ("int a = @;", "(int)", "1", ""),
        ("int a = @;", "{", "1", "}"),
        ("int a = @;", "sizeof(char[", "1", "])"),
        ("int @;", "(", "a", ")"),
        ("int @;", "*", "a", ""),
        ("int @;", "", "a", "[1]"),
        ("@ a;", "struct { ", "int", " m; }"),
        ("@ a;", "typeof(", "int", ")"),
        ("void f(void) @", "{", "", "}"),
        ("void f(void) { @ }", "while (1) ", ";", ""),
        ("void f(void) { @ }", "({", "", "});"),
        ("@", "void f(void) {", "", "}"),
    ] {
        refused(
            &context.replace('@', &nest(open, middle, close, 5000)),
            too_deep,
        );
    }
    refused(
        &format!("{} a;", nest("struct { int (*f)(", "int", "); }", 40)),
        "parameter lists",
    );
}

#[test]
fn long_chains_are_refused() {
    for link in ["a + ", "a = ", "a, ", "a ? 1 : ", "if (a); else "] {
        refused(
            &format!("void f(int a) {{ {} a; }}", link.repeat(21_000)),
            "are chained",
        );
    }
    refused(
        &format!("double a = 0.{};", "9".repeat(30_000)),
        "more than 20000 digits",
    );
}

#[test]
fn types_that_grow_by_their_names_are_refused() {
    for (line, count, complaint) in [
        ("typedef t^ *t@;", 2001, "nested more than 2000 deep"),
        (
            "typedef typeof(&*(t^ *)0) t@;",
            2001,
            "nested more than 2000 deep",
        ),
        ("typedef void (*t@)(t^, t^);", 60, "more than 100000 parts"),
    ] {
        refused(
            &format!("typedef int t0; {}", numbered(count, line)),
            complaint,
        );
    }
}

#[test]
fn endless_inclusion_is_refused() {
    refused(
        "#include \"a.c\"\n#include \"a.c\"\n",
        "nested more than 200 deep",
    );
    refused(
        "#warning again\n#include \"a.c\"\n",
        "nested more than 200 deep",
    );
    refused("#error again\n#include \"a.c\"\n", "again");
    refused("#include \"/dev/zero\"\n", "larger than 256 MiB");
    refused(
        &format!("#include \"a.c\"\n{}", " ".repeat(3 << 20)),
        "more than 512 MiB",
    );
}

#[test]
fn endless_expansion_is_refused() {
    let too_many = "holds more than 10000000 tokens";
    let doubling = numbered(40, "#define M@ M^ M^\n");
    // A long token counts as several, and so gets there sooner.
    let text = format!("\"{}\"", "x".repeat(100_000));
    for (body, used, complaint) in [
        ("@", "M19", too_many),
        ("@", "#if M40\n#endif", too_many),
        ("_Pragma(@)", "M40", too_many),
        ("DROP(@)", "M40", "handles more than 200000000 tokens"),
    ] {
        let macros = "#define NONE(a)\n#define DROP(a) NONE(a)\n";
        let body = body.replace('@', &text);
        refused(
            &format!("{doubling}{macros}#define M0 {body}\n{used}"),
            complaint,
        );
    }
    let pasting = "#define CAT(a) a##a\n#define TWICE(a) CAT(a)\n";
    refused(
        &format!("{pasting}{}", nest("TWICE(", "x", ")", 40)),
        too_many,
    );
    refused(
        &format!("#define ID(a) a\n{}", nest("ID(", "1", ")", 1100)),
        "more than 1000 deep",
    );
    refused(
        &format!("#define F({} z)", numbered(10_000, "a@,")),
        "more than 10000 parameters",
    );
}

#[test]
#[ignore = "a build without optimisation takes long to make ten million tokens"]
fn endless_expansion_to_short_tokens_is_refused() {
    let doubling = numbered(40, "#define M@ M^ M^\n");
    refused(&format!("{doubling}M40"), "more than");
}

/// As in libraries of generic code, far more is passed from macro to macro than is ever held.
#[test]
fn much_expansion_with_a_small_result_works() {
    let steps = numbered(8, "#define F@(a) F^(a) F^(a)\n");
    let text = "x".repeat(1 << 20);
    exits_with_7(&format!(
        "#define F0(a)\n{steps} int main(void) {{ F8(\"{text}\") F8(\"{text}\") return 7; }}"
    ));
}

#[test]
fn huge_objects_and_functions_are_refused() {
    for (source, complaint) in [
        ("char a[1L << 62][4];", "too large"),
        ("char a[1 << 30] = {1};", "more than 512 MiB"),
        (
            "const char a[300 << 20], b[300 << 20];",
            "more than 512 MiB",
        ),
        ("char a[] = {[1L << 40] = 1};", "beyond 512 MiB"),
        (
            "char a[][999][999] = {[0 ... 99][0 ... 998][0 ... 998] = 1};",
            "more than 5000000 values",
        ),
        (
            "void f(void) { char a[1L << 33]; a[0] = 1; }",
            "more than 1 GiB of stack",
        ),
    ] {
        refused(source, complaint);
    }
    let exits = numbered(3000, "int a@ __attribute__((cleanup(end))); if (n) return;");
    refused(
        &format!("void end(int *); void f(int n) {{ {exits} }}"),
        "more than 2000000 operations",
    );
}

#[test]
fn running_out_of_memory_is_an_error() {
    let project = Project::new(&[("a.c", "char a[] = {[500 << 20] = 1};")]);
    project.fails("ulimit -v 1400000; cc-ext -c a.c", "out of memory");
}

#[test]
fn floods_of_messages_are_cut_short() {
    for (line, severity, shown) in [
        ("int a@ = b@;\n", "error", 20),
        ("static a@;\n", "warning", 100),
    ] {
        let project = Project::new(&[("a.c", &numbered(1000, line))]);
        let messages = project.run("cc-ext -c a.c 2>&1 || true");
        assert_eq!(messages.matches(&format!(": {severity}: ")).count(), shown);
        assert!(messages.ends_with(&format!("too many {severity}s; the rest are not shown\n")));
    }
    refused(&format!("int a = {};", "b".repeat(100_000)), "undeclared");
}

#[test]
fn repeats_of_an_error_do_not_hide_the_next() {
    let source = format!("{}#error last\n", "#include \"a.h\"\n".repeat(50));
    let project = Project::new(&[("a.c", &source), ("a.h", "#error again\n")]);
    let messages = project.run("cc-ext -c a.c 2>&1 || true");
    assert_eq!(messages.matches(": error: ").count(), 2, "{messages}");
    assert!(messages.contains("a.c:51:"), "{messages}");
}

#[test]
fn deep_nesting_below_the_limit_works() {
    for (open, middle, close, depth) in [
        ("(1 ^ ", "7", ")", 1900),
        ("sizeof(char[", "7", "])", 400),
        ("({ 0 + ", "7", "; })", 400),
        ("same(", "7", ")", 1000),
        ("({ int f(void) { return ", "7", "; } f(); })", 400),
    ] {
        let value = nest(open, middle, close, depth);
        exits_with_7(&format!(
            "int same(int n) {{ return n; }} int main(void) {{ return {value}; }}"
        ));
    }
}

#[test]
fn long_chains_below_the_limit_work() {
    let cases = numbered(10_000, "case @: ");
    let tests = numbered(2500, "if (n * 2400 == @) return @ - 2393; else ");
    let sum = vec!["n"; 19_000].join("+");
    let pairs = "0, 0;".repeat(21_000);
    for body in [
        format!("switch (n * 9000) {{ {cases} return 7; }}"),
        format!("{tests} return 1;"),
        format!("return {sum} - 18993;"),
        format!("{pairs} return 7;"),
    ] {
        exits_with_7(&format!("int main(int n) {{ {body} }}"));
    }
}

#[test]
fn debugging_and_warnings_work_near_the_limits() {
    let nested = numbered(300, "int f@(void) { ") + "return n;" + &"}".repeat(300);
    let unions = numbered(40, "typedef union { t^ a, b; } t@;");
    let sum = vec!["n"; 19_000].join("+");
    let source = format!(
        "typedef int t0; {unions}
         int main(int n) {{ {nested} t40 a = {{0}}, b = a; (void)b; return {sum} - 18993; }}"
    );
    let script = format!("{COMPILE} -g -Wall -Wunscanned-root a.c; ./a.out || echo $?");
    assert_eq!(Project::new(&[("a.c", &source)]).run(&script), "7\n");
}

#[test]
fn long_chains_of_aliases_work() {
    let aliases = numbered(20_000, "extern int a@ __attribute__((alias(\"a^\")));");
    exits_with_7(&format!(
        "int a0 = 7; {aliases} int main(void) {{ return a20000; }}"
    ));
}

#[test]
fn deep_blocks_are_translated() {
    let blocks = nest(
        "{ int a = n; ",
        "int f(void) { return a; } n = f();",
        " }",
        1000,
    );
    let project = Project::new(&[(
        "a.c",
        &format!("int main(void) {{ int n = 7; {blocks} return n; }}"),
    )]);
    let script = format!("{COMPILE} --emit=c a.c -o b.c; cc-ext --run b.c || echo $?");
    assert_eq!(project.run(&script), "7\n");
}

#[test]
fn too_many_tokens_are_refused() {
    refused(
        &format!("{} int a;", "const ".repeat(5_000_000)),
        "more than 5000000 tokens of code",
    );
}

#[test]
fn megabytes_of_numbers_work() {
    let numbers = "1, 2, 3, 4, 5, 6, 7, 8,\n".repeat(125_000);
    exits_with_7(&format!(
        "char a[] = {{ {numbers} }}; int main(void) {{ return a[sizeof a - 2]; }}"
    ));
}

/// Each of these has 2^40 ways through it.
#[test]
fn what_doubles_only_if_walked_naively_works() {
    let unions = numbered(40, "typedef union { t^ a, b; } t@;");
    exits_with_7(&format!(
        "typedef int t0; {unions} int f(t40 a) {{ return *(int *)&a; }}
         int main(void) {{ t40 a = {{7}}; return f(a); }}"
    ));
    let address = nest("(", "&seven", " != 0 ? &seven : 0)", 40);
    exits_with_7(&format!(
        "int seven = 7, *p = {address}; int main(void) {{ return *p; }}"
    ));
    let calls = numbered(40, "INLINE int f@(int n) { return n ? f^(n) : f^(7); }");
    exits_with_7(&format!(
        "#define INLINE static inline __attribute__((always_inline))
         INLINE int f0(int n) {{ return n; }} {calls} int main(void) {{ return f40(0); }}"
    ));
}
