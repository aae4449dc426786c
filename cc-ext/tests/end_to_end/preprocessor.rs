//! The files in `tests/preprocessor`, whose `.out` is what `gcc -E -P` makes of them.

use std::collections::BTreeMap;
use std::process::Command;

use mclosure_jit::Target;

use crate::harness::{CC_EXT, CROSS, Project, compare, each_case, has_tool, output_of};

/// The non-empty lines, with blanks kept only within strings and between words.
fn normalised(text: &str) -> String {
    let mut result = String::new();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (mut in_string, mut previous) = (false, '\n');
        for character in line.chars() {
            in_string ^= character == '"' && previous != '\\';
            if previous.is_whitespace() && is_word(character) && result.ends_with(is_word) {
                result.push(' ');
            }
            result.extend((in_string || !character.is_whitespace()).then_some(character));
            previous = character;
        }
        result.push('\n');
    }
    result
}

#[test]
fn output_is_as_gccs() {
    each_case("preprocessor", |case| {
        let output = output_of(case.command(CC_EXT).args(["-E", "-P", case.file_name()]))?;
        compare(
            &normalised(&output),
            &normalised(&case.sibling("out").unwrap()),
        )
    });
}

#[test]
fn output_reads_back_as_the_same_tokens_and_lines() {
    let source = "#define PLUS +\n#define EMPTY\n#define ID(x) x\n#include <stdlib.h>\n\
        int main(void) {\n int a = 1, b = a+PLUS-EMPTY-ID(2) /ID(*)&a;\n return b; }\n\n\n\n\n\n\n\n\n\n\n\n\
        #ifdef BAD\nint bad = ;\n#endif\n";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(
        project.run("cc-ext -E a.c -o a.i; cc-ext a.i; ./a.out || echo $?"),
        "3\n"
    );
    project.fails(
        "cc-ext -E -DBAD a.c -o a.i; cc-ext -c a.i",
        "a.c:20:11: error:",
    );
}

#[test]
fn predefined_macros_do_not_break_a_line() {
    let project = Project::new(&[("a.c", "version __GNUC__ __LINE__ __CHAR_BIT__ end\n")]);
    assert_eq!(
        project.run("cc-ext -E a.c | grep version"),
        "version 12 1 8 end\n"
    );
}

/// The source map forgets the thousands of tokens of `M12`, and must keep the others' origins.
#[test]
fn messages_name_their_macros_after_much_expansion() {
    let doubling: String = (0..12)
        .map(|n| format!("#define M{} M{n} M{n}\n", n + 1))
        .collect();
    let project = Project::new(&[
        ("a.h", "int a = M12 OUTER M12;\nM12 int b;\n"),
        ("b.h", &format!("#define M0\n{doubling}")),
        (
            "a.c",
            "#define INNER M12 missing\n#define OUTER M12 1 + INNER\n#define NAME M12 \"a.h\"\n#include NAME\n",
        ),
    ]);
    assert_eq!(
        project.run("cc-ext -include b.h -c a.c 2>&1 | grep -o 'a\\.[ch]:[0-9:]*' | sort"),
        "a.c:1:19:\na.c:2:23:\na.c:4:\na.h:1:13:\n"
    );
}

#[test]
fn files_as_other_systems_save_them() {
    let project = Project::new(&[]);
    project.write(
        "a.c",
        b"\xEF\xBB\xBF#include <stdio.h>\r\n/* caf\xE9 */ // \xFF\r\n#define TWO \\\r\n 2\r\n\
          int main(void) {\x0C\r\n printf(\"%d %x %d\\n\", TWO, \"\xE9\"[0] & 255, __LINE__);\r\n}",
    );
    assert_eq!(project.run("cc-ext --run a.c"), "2 e9 6\n");
    assert_eq!(project.run("cc-ext -E a.c | cc-ext --run -"), "2 e9 6\n");
    assert_eq!(
        project.run("tr -d '\\n' < a.c | cc-ext --run -"),
        "2 e9 6\n"
    );
}

#[test]
fn date_follows_source_date_epoch() {
    let script = "echo __DATE__ __TIME__ | SOURCE_DATE_EPOCH=951827696 cc-ext -E -P -";
    assert_eq!(
        Project::new(&[]).run(script),
        "\"Feb 29 2000\" \"12:34:56\"\n"
    );
}

/// Our integer and type macros are spelled as gcc's are. tests/c checks the floats by value.
#[test]
fn predefined_macros_are_gccs() {
    let macros = |command: &mut Command| -> BTreeMap<String, String> {
        let text = output_of(command.args(["-E", "-dM", "-x", "c", "/dev/null"])).unwrap();
        let pairs = text
            .lines()
            .filter_map(|line| line["#define ".len()..].split_once(' '));
        pairs
            .map(|(name, value)| (name.into(), value.replace(' ', "")))
            .collect()
    };
    for (target, gcc) in [
        (Target::HOST, "gcc".into()),
        (CROSS, format!("{}-gcc", CROSS.triple())),
    ] {
        if !has_tool(&gcc) {
            continue;
        }
        let theirs = macros(&mut Command::new(gcc));
        let ours = macros(Command::new(CC_EXT).args(["--target", target.triple()]));
        let is_integer = |name: &&String| {
            ["_TYPE__", "_MAX__", "_MIN__", "_WIDTH__", "_C(c)"]
                .iter()
                .any(|end| name.ends_with(end))
                && !["FLT", "DBL", "DEC", "BF16", "BITINT", "CHAR8"]
                    .iter()
                    .any(|part| name.contains(part))
        };
        for name in theirs.keys().filter(is_integer) {
            assert_eq!(
                ours.get(name),
                theirs.get(name),
                "{name} on {}",
                target.triple()
            );
        }
    }
}

/// Makefiles, assembly and `sed` scripts care for the first column. The expected text is gcc's.
#[test]
fn a_line_is_indented_as_its_first_token_was_before_expansion() {
    let source = "#define USE(...) __VA_ARGS__\n#define TOY(a, b) a A b\n#define NONE\n\
        USE(TOY(cat, 1))\n    USE(  b)\nUSE(\n   c)\nNONE g\n  NONE h\nNONE\n   i\nUSE() l\nNONE;\n";
    let project = Project::new(&[("a.c", source)]);
    for flags in ["-E", "-E -P"] {
        assert_eq!(
            project.run(&format!("cc-ext {flags} a.c | grep '^[^#]'")),
            "cat A 1\n    b\nc\n g\n  h\n   i\n l\n;\n"
        );
    }
}

/// The names are those that gcc looks for.
#[test]
fn a_computed_header_name_keeps_only_its_tokens_own_blanks() {
    let macros = "#define D d/\n#define N n.h\n#define ID(x) x\n#define NONE\n\
        #define PAIR(a, b) <a b>\n#define GLUE(a, b) <x a##b y>\n";
    for (operand, name) in [
        ("< D N >", "d/n.h"),
        ("<d/ n.h >", "d/ n.h"),
        ("<x ID(a) NONE>", "xa"),
        ("<x NONE y>", "x y"),
        ("<x ID( N) __LINE__>", "xn.h8"),
        ("PAIR(a,b)", "ab"),
        ("PAIR( a , b )", " a b"),
        ("GLUE( a, b)", "x ab y"),
    ] {
        let source = format!("{macros}#define H {operand}\n#include H\n");
        let project = Project::new(&[("a.c", &source)]);
        let script = format!("mkdir d; echo found > '{name}'; cc-ext -E -P -I. a.c");
        assert_eq!(project.run(&script), "found\n", "{operand}");
    }
}

/// The expected texts are gcc's, but for where it breaks the lines of a rule.
#[test]
fn flags_for_the_preprocessor() {
    let project = Project::new(&[
        (
            "a.h",
            "#ifndef A\n#define A 1\n#include \"b.h\"\na\n#endif\n",
        ),
        ("b.h", "b\n"),
        (
            "twice.c",
            "#include \"a.h\"\n#include \"a.h\"\n#include \"b.h\"\n",
        ),
        ("use.c", "A B\n"),
        ("define.c", "#define F(x, y...) x  + y\nF(1,2)\n#undef F\n"),
        (
            "lacks.c",
            "#include \"no.h\"\n#include <sys/no.h>\n#include \"no.h\"\n",
        ),
        (
            "system.c",
            "__STDC__ linux __GNUC__ __x86_64__ __aarch64__\n",
        ),
    ]);
    for (flags, expected) in [
        ("-E -P -imacros a.h use.c", "1 B\n"),
        (
            "-E -P -Xpreprocessor -DA=2 -Xpreprocessor -D -Xpreprocessor B=3 use.c",
            "2 3\n",
        ),
        (
            "-E -P -undef system.c",
            "1 linux __GNUC__ __x86_64__ __aarch64__\n",
        ),
        (
            "-E -P -dD define.c | tail -3",
            "#define F(x,y...) x + y\n1 + 2\n#undef F\n",
        ),
        (
            "-E -dD -DB=3 use.c | grep -c -e 'define B 3' -e 'define __STDC__ 1'",
            "2\n",
        ),
        (
            "-E -H twice.c 2>&1 >/dev/null | head -3",
            ". a.h\n.. b.h\n. b.h\n",
        ),
        ("-MM -MG lacks.c", "lacks.o: lacks.c \\\n no.h\n"),
        ("-M -MG lacks.c | grep -o sys/no.h", "sys/no.h\n"),
    ] {
        assert_eq!(project.run(&format!("cc-ext {flags}")), expected, "{flags}");
    }
    project.fails("cc-ext -c -MD -MG lacks.c", "'-MG' needs '-M' or '-MM'");
}
