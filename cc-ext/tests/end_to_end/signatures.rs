//! Random signatures, called from cc-ext's code into gcc's and the other way round.
//!
//! Each round is one seed's program. Its callers pass known values, its callees check them and
//! return others. `MCLOSURE_ROUNDS` sets the number of rounds.

use std::fmt::Write;
use std::process::Command;

use mclosure_jit::Target;

use crate::harness::{
    CC_EXT, CROSS, Project, compare, has_cross_tools, has_tool, output_of, runner,
};

const FUNCTIONS: usize = 60;

/// The default argument promotions leave the last ones alone.
const NARROW: usize = 5;
const SCALARS: [&str; 17] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "int",
    "unsigned",
    "long",
    "long",
    "double",
    "double",
    "__int128",
    "long double",
    "_Float128",
    "_Complex float",
    "_Complex double",
    "_Complex long double",
];

/// A type's name, and the scalars that hold a value of it: each one's access path and type.
#[derive(Clone)]
struct Type {
    name: String,
    leaves: Vec<(String, Leaf)>,
}

#[derive(Clone, Copy)]
enum Leaf {
    Scalar(&'static str),
    Bits(usize),
}

struct Generator {
    state: u64,
    definitions: String,
    aggregates: usize,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 8) as usize % limit
    }

    fn scalar(name: &'static str) -> Type {
        Type {
            name: name.into(),
            leaves: vec![(String::new(), Leaf::Scalar(name))],
        }
    }

    /// A parameter or a result. The `favourite` makes one kind of register run out.
    fn any(&mut self, favourite: &'static str, promoted: bool) -> Type {
        let first = if promoted { NARROW } else { 0 };
        match self.below(5) {
            0 | 1 => self.aggregate(1),
            2 => Self::scalar(favourite),
            _ => Self::scalar(SCALARS[first + self.below(SCALARS.len() - first)]),
        }
    }

    /// Small and uniform ones are the likeliest to travel in registers, so they are common.
    fn aggregate(&mut self, depth: usize) -> Type {
        let is_union = self.below(5) == 0;
        let uniform = ["float", "double", "long double"]
            .get(self.below(8))
            .copied();
        let count = if self.below(25) == 0 {
            0
        } else {
            1 + self.below(2) + self.below(3)
        };
        let (mut body, mut leaves) = (String::new(), Vec::new());
        for index in 0..count {
            let range = if self.below(4) == 0 {
                SCALARS.len()
            } else {
                11
            };
            let mut member = Self::scalar(uniform.unwrap_or(SCALARS[self.below(range)]));
            let (mut suffix, mut paths) = (String::new(), vec![format!(".m{index}")]);
            match self.below(10) {
                0 if depth > 0 => member = self.aggregate(depth - 1),
                1 | 2 => {
                    let length = 1 + self.below(3);
                    suffix = format!("[{length}]");
                    paths = (0..length).map(|at| format!(".m{index}[{at}]")).collect();
                }
                3 if uniform.is_none() => {
                    let (name, most) = [("unsigned", 32), ("unsigned long", 64)][self.below(2)];
                    let width = 1 + self.below(most);
                    suffix = format!(" : {width}");
                    (member.name, member.leaves[0].1) = (name.into(), Leaf::Bits(width));
                }
                _ => {}
            }
            write!(body, " {} m{index}{suffix};", member.name).unwrap();
            if is_union && index > 0 {
                continue;
            }
            for path in paths {
                leaves.extend(
                    member
                        .leaves
                        .iter()
                        .map(|(inner, leaf)| (format!("{path}{inner}"), *leaf)),
                );
            }
        }
        let attribute = [
            "__attribute__((packed))",
            "__attribute__((aligned(16)))",
            "__attribute__((aligned(32)))",
            "__attribute__((aligned(64)))",
        ]
        .get(self.below(20));
        self.aggregates += 1;
        let name = format!(
            "{} t{}",
            if is_union { "union" } else { "struct" },
            self.aggregates
        );
        writeln!(
            self.definitions,
            "{name} {{{body} }} {};",
            attribute.unwrap_or(&"")
        )
        .unwrap();
        Type { name, leaves }
    }

    /// Statements that give a variable a value, and statements that check it.
    fn value(&mut self, variable: &str, ty: &Type) -> (String, String) {
        let (mut set, mut check) = (format!("  {} {variable};", ty.name), String::new());
        for (path, leaf) in &ty.leaves {
            let (small, large) = (self.below(1000), self.state);
            let constant = match *leaf {
                Leaf::Bits(width) => format!("{}ul", large >> (64 - width)),
                Leaf::Scalar("__int128") => format!("((__int128){small} << 70 | {large}ul)"),
                Leaf::Scalar(name) if name.contains("Complex") => {
                    format!("({small}.5 + {}.0i)", large % 99)
                }
                Leaf::Scalar(name) if name.contains("loat") || name.contains("double") => {
                    format!("{small}.25")
                }
                Leaf::Scalar(name) => format!("({name}){large}ul"),
            };
            write!(set, " {variable}{path} = {constant};").unwrap();
            writeln!(check, "  CHECK({variable}{path} == {constant});").unwrap();
        }
        (set + "\n", check)
    }

    /// A callee, and its caller.
    fn function(&mut self, name: &str) -> (String, String) {
        let favourite = ["long", "double"][self.below(2)];
        let count = 1 + self.below(14);
        let named = if self.below(3) == 0 {
            1 + self.below(count)
        } else {
            count
        };
        let variadic = named < count;
        let (mut params, mut arguments) = (Vec::new(), Vec::new());
        let (mut callee, mut caller) = (String::new(), String::new());
        for index in 0..count {
            let (ty, variable) = (
                self.any(favourite, variadic && index + 1 >= named),
                format!("a{index}"),
            );
            if index < named {
                params.push(format!("{} {variable}", ty.name));
            } else {
                if index == named {
                    writeln!(callee, "  va_list list; va_start(list, a{});", named - 1).unwrap();
                }
                writeln!(callee, "  {0} {variable} = va_arg(list, {0});", ty.name).unwrap();
            }
            let (set, check) = self.value(&variable, &ty);
            (caller, callee) = (caller + &set, callee + &check);
            arguments.push(variable);
        }
        params.extend(variadic.then(|| "...".into()));
        let result = self.any(favourite, false);
        let (set, check) = self.value("result", &result);
        let (result, arguments) = (result.name, arguments.join(", "));
        let heading = format!("{result} {name}({})", params.join(", "));
        (
            format!("{heading} {{\n{callee}{set}  return result;\n}}\n"),
            format!(
                "{heading};\nstatic void call_{name}(void) {{\n{caller}  \
                 {result} result = {name}({arguments});\n{check}  puts(\"{name}\");\n}}\n"
            ),
        )
    }
}

/// The two halves of a program, and what it prints.
fn program(seed: u64) -> [String; 3] {
    let mut generator = Generator {
        state: (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        definitions: "#include <stdarg.h>\nint puts(const char *);\n\
                      #define CHECK(test) if (!(test)) puts(__func__), puts(#test)\n"
            .into(),
        aggregates: 0,
    };
    let [mut callees, mut callers, mut main, mut expected] = [const { String::new() }; 4];
    for number in 0..FUNCTIONS {
        let (callee, caller) = generator.function(&format!("f{number}"));
        (callees, callers) = (callees + &callee, callers + &caller);
        writeln!(main, "  call_f{number}();").unwrap();
        writeln!(expected, "f{number}").unwrap();
    }
    let definitions = generator.definitions;
    [
        format!("{definitions}{callees}"),
        format!("{definitions}{callers}int main(void) {{\n{main}}}\n"),
        expected,
    ]
}

fn agrees_with_gcc(target: Target, gcc: &str) {
    let rounds = std::env::var("MCLOSURE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let target_flag = format!("--target={}", target.triple());
    for seed in 0..rounds {
        let [callees, callers, expected] = program(seed);
        let scratch = tempfile::tempdir().unwrap();
        let run = |tool: &str, words: &[&str]| {
            output_of(Command::new(tool).args(words).current_dir(&scratch))
        };
        let mut outcome = Ok(String::new());
        for (half, source) in [("callees", callees), ("callers", callers)] {
            let (file, level) = (format!("{half}.c"), ["-O2", "-O0"][seed as usize % 2]);
            std::fs::write(scratch.path().join(&file), source).unwrap();
            outcome = outcome
                .and_then(|_| run(gcc, &["-w", "-c", &file, "-o", &format!("gcc-{half}.o")]))
                .and_then(|_| run(CC_EXT, &[&target_flag, level, "-c", &file]));
        }
        for objects in [
            ["gcc-callers.o", "callees.o"],
            ["callers.o", "gcc-callees.o"],
        ] {
            outcome = outcome
                .and_then(|_| run(gcc, &objects))
                .and_then(|_| output_of(&mut runner(target, &scratch.path().join("a.out"))))
                .and_then(|printed| compare(&printed, &expected).map(|()| printed))
                .map_err(|complaint| format!("{objects:?}: {complaint}"));
        }
        if let Err(complaint) = outcome {
            panic!(
                "seed {seed}, kept in {}: {complaint:.2000}",
                scratch.keep().display()
            );
        }
    }
}

#[test]
fn on_host() {
    if has_tool("gcc") {
        agrees_with_gcc(Target::HOST, "gcc");
    }
}

#[test]
fn on_cross_target() {
    if has_cross_tools() {
        agrees_with_gcc(CROSS, &format!("{}-gcc", CROSS.triple()));
    }
}

/// Each side checks where its parameter lies, at four depths of the stack.
#[test]
fn strictly_aligned_arguments_agree_with_gcc() {
    let side = r#"
        #include <stdarg.h>
        #include <stdio.h>
        typedef struct { long n[3]; } __attribute__((aligned(64))) line;
        long OTHER(line, ...);
        long OWN(line first, ...) {
            line *volatile place = &first;
            va_list rest;
            va_start(rest, first);
            long sum = (long)place % 64 + first.n[2] + va_arg(rest, long double);
            return sum + va_arg(rest, line).n[1] + va_arg(rest, int);
        }
        void CALLER(int depth) {
            volatile char room[16 * depth + 1];
            room[0] = 1;
            printf("%ld ", OTHER((line){{0, 0, 1000}}, 200.0L, (line){{0, 30}}, 3 + room[0]));
        }"#;
    let gccs = "#define OWN gccs\n#define OTHER ours\n#define CALLER from_gcc\n";
    let ours = "#define OWN ours\n#define OTHER gccs\n#define CALLER from_us\n";
    let main = "void from_gcc(int); int main(void) { for (int i = 0; i < 4; i++) from_us(i), from_gcc(i); }";
    let project = Project::new(&[
        ("gccs.c", &[gccs, side].concat()),
        ("ours.c", &[ours, side, main].concat()),
    ]);
    for level in ["-O0", "-O2"] {
        for output in project.run_with_gccs_part("gccs.c", &format!("{level} ours.c")) {
            assert_eq!(output, "1234 ".repeat(8));
        }
    }
}
