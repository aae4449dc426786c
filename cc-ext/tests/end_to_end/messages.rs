//! The files in `tests/c-errors`, which mark each line that must get a message.
//!
//! The mark is `// error: TEXT` or `// warning: TEXT`, where TEXT is part of the message. A message
//! without a mark fails the test too. A file with an `.err` beside it must print exactly that.

use crate::harness::{CC_EXT, Case, Project, compare, each_case, has_tool, text};

const SEVERITIES: [&str; 2] = ["error: ", "warning: "];

/// Each mark: its line, its severity and its text.
fn marks(case: &Case) -> Vec<(usize, &'static str, &str)> {
    let mut marks = Vec::new();
    for (index, line) in case.source.lines().enumerate() {
        for comment in line.split("// ").skip(1) {
            let mark =
                |severity| Some((index + 1, severity, comment.strip_prefix(severity)?.trim()));
            marks.extend(SEVERITIES.into_iter().filter_map(mark));
        }
    }
    marks
}

fn match_marks(case: &Case, messages: &str) -> Result<(), String> {
    let mut marks = marks(case);
    let mut complaints = Vec::new();
    let is_headline = |line: &&str| {
        !line.starts_with(' ')
            && SEVERITIES
                .iter()
                .any(|severity| line.contains(&format!(": {severity}")))
    };
    for message in messages.lines().filter(is_headline) {
        let index = marks.iter().position(|(line, severity, text)| {
            message.starts_with(&format!("{}:{line}:", case.file_name()))
                && message
                    .split_once(severity)
                    .is_some_and(|(_, rest)| rest.contains(text))
        });
        match index {
            Some(index) => drop(marks.remove(index)),
            None => complaints.push(format!("unexpected: {message}")),
        }
    }
    complaints.extend(
        marks
            .iter()
            .map(|(line, severity, text)| format!("missing: {line}: {severity}{text}")),
    );
    if complaints.is_empty() {
        Ok(())
    } else {
        Err(complaints.join("\n"))
    }
}

#[test]
fn marked_lines_get_their_messages() {
    each_case("c-errors", |case| {
        let scratch = tempfile::tempdir().unwrap();
        let object = scratch.path().join("out.o");
        let output = case
            .command(CC_EXT)
            .args(["-c", case.file_name(), "-o"])
            .arg(&object)
            .output()
            .unwrap();
        let messages = text(&output.stderr);
        let has_errors = messages.contains(": error: ");
        if output.status.code() != Some(has_errors.into()) || object.exists() == has_errors {
            return Err(format!(
                "{}, object made: {}\n{messages}",
                output.status,
                object.exists()
            ));
        }
        match case.sibling("err") {
            Some(expected) => compare(&messages, &expected),
            None => match_marks(case, &messages),
        }
    });
}

#[test]
fn each_warning_obeys_its_flags_and_pragmas_and_spares_system_headers() {
    let source = include_str!("../../../tests/c-errors/wall.c");
    let mut names: Vec<_> = source
        .split("[-W")
        .skip(1)
        .filter_map(|rest| rest.split(']').next())
        .collect();
    names.sort_unstable();
    names.dedup();
    let each = |before: &str, after: &str| {
        names
            .iter()
            .map(|name| [before, name, after].concat())
            .collect::<String>()
    };
    let pragmas = each("#pragma GCC diagnostic ignored \"-W", "\"\n");
    let project = Project::new(&[
        ("lib/wall.c", source),
        ("a.c", "#include <wall.c>\n"),
        ("ignored.h", &pragmas),
    ]);
    let messages = |flags: &str| project.run(&format!("cc-ext -fsyntax-only {flags} 2>&1"));

    let alone = messages(&format!("lib/wall.c {}", each(" -W", "")));
    for name in &names {
        assert!(alone.contains(&format!("[-W{name}]")), "{name}: {alone}");
    }
    assert_eq!(
        messages(&format!("lib/wall.c -Wall -Werror {}", each(" -Wno-", ""))),
        ""
    );
    assert_eq!(messages("lib/wall.c -Wall -Werror -include ignored.h"), "");
    assert_eq!(messages("a.c -isystem lib -Wall -Werror"), "");
}

#[test]
fn warning_flags_are_known_as_gcc_knows_them() {
    let project = Project::new(&[("a.c", "int x;")]);
    project.run(
        "cc-ext -c a.c -W -Wshadow=local -Wvla -Wc++-compat -Weffc++ -Wlarger-than-99 -Wno-bogus \
         -Werror=format=2 -Werror-implicit-function-declaration -Wanalyzer-double-free",
    );
    for flag in [
        "-Wbogus",
        "-Wshorten-64-to-32",
        "-Werror=unused-varaible",
        "-Werror=",
    ] {
        let complaint = format!("unknown flag '{flag}'");
        project.fails(&format!("cc-ext -c a.c {flag}"), &complaint);
    }
    if has_tool("gcc") {
        project.run("cc-ext -c a.c $(gcc --completion=-W | grep -v '[,=]$')");
    }
}

#[test]
fn preprocessed_text_remembers_what_the_system_spelled() {
    let project = Project::new(&[
        ("lib/macro.h", "#define NARROW char c = 300;\n"),
        ("own.h", "#pragma GCC system_header\nchar d = 300;\n"),
        (
            "a.c",
            "#include <macro.h>\n#include \"own.h\"\nNARROW char e = 300;\n",
        ),
    ]);
    let messages = project.run("cc-ext -isystem lib -E a.c -o a.i; cc-ext -c a.i 2>&1");
    assert_eq!(messages.matches("[-Woverflow]").count(), 1, "{messages}");
    assert!(messages.starts_with("a.c:3:"), "{messages}");
}

#[test]
fn the_assemblers_messages_find_their_lines_in_preprocessed_text() {
    let source = "#include <stddef.h>\nvoid f(void) {\n  __asm__(\"bogus\");\n}\n";
    Project::new(&[("a.c", source)]).fails(
        "cc-ext -E a.c -o a.i; cc-ext -c a.i",
        "a.c:3:3: error: in 'asm'",
    );
}

/// gcc gives these three, in this order.
#[test]
fn the_assemblers_messages_come_once_and_in_order() {
    let source = r#"asm(".error \"no warning: one\"");
        asm(".warning \"no Error: two\"");
        asm(".error \"three\"");"#;
    let script = "cc-ext -c a.c 2>&1 | grep ^a.c | sed 's/:[0-9]*: / /; s/;.*//'";
    assert_eq!(
        Project::new(&[("a.c", source)]).run(script),
        "a.c:1 error: in 'asm': no warning: one\n\
         a.c:2 warning: in 'asm': no Error: two\n\
         a.c:3 error: in 'asm': three\n"
    );
}

#[test]
fn a_system_headers_prototypes_count_even_if_nothing_calls_them() {
    let project = Project::new(&[
        ("lib/good.h", "extern long measure(const char *);"),
        ("lib/bad.h", "extern long measure(int, const unknown_t *);"),
    ]);
    let check = |source| format!("printf '{source}' | cc-ext -isystem lib -Werror -fsyntax-only -");
    project.fails(&check("#include <bad.h>"), "unknown type name 'unknown_t'");
    project.fails(&check("#include <good.h>\\nint measure;"), "measure");
    project.fails(
        &check("#include <good.h>\\nlong f(void) { return measrue(0); }"),
        "did you mean 'measure'?",
    );
}
