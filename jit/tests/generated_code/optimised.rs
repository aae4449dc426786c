//! Runs random modules before and after optimisation, and compares what they compute.
//!
//! The functions keep their state in slots, as a front end's do, and have arbitrary control flow,
//! which a supply of fuel brings to an end. `MCLOSURE_ROUNDS` sets the number of tens of modules.

use std::fmt::Write;

use mclosure_jit::ir::{self, Type};
use mclosure_jit::{Level, OptimiseOptions, optimise, optimise_quickly};

use crate::generator::Random;
use crate::harness::{call, load};

const FUNCTIONS: usize = 6;
/// The size of each object; accesses start in its first half.
const BYTES: usize = 48;
const SHAPE: &str = "aggregate {size 16 align 8, 0: i64, 8: i64}";

type Optimiser = fn(&mut ir::Module, &OptimiseOptions);

const OPTIMISERS: [(&str, Optimiser, Level); 3] = [
    ("O1", optimise, Level::O1),
    ("O2", optimise, Level::O2),
    ("quickly", optimise_quickly, Level::O2),
];

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The objects that the current function may use.
    objects: Vec<&'static str>,
    /// How rarely it does what keeps a slot in memory.
    tameness: usize,
    /// The values of the current block, by whether they are `i64`.
    values: [Vec<String>; 2],
}

const TYPES: [Type; 2] = [Type::I32, Type::I64];

impl Writer {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, ty: Type, operation: String) -> String {
        self.names += 1;
        self.line(format!("%{}: {ty} = {operation}", self.names));
        format!("%{}", self.names)
    }

    fn constant(&mut self, ty: Type) -> String {
        let bits = self.random.bits(ty);
        format!("{bits}{}", if ty == Type::I64 { "L" } else { "" })
    }

    fn address(&mut self) -> String {
        let mut base = self.random.pick(&self.objects).to_owned();
        if self.random.below(self.tameness) == 0 {
            let index = self.value(Type::I64, 0);
            let index = self.define(Type::I64, format!("and {index}, 7L"));
            base = self.define(Type::I64, format!("add {base}, {index}"));
        }
        let odd = self.random.below(self.tameness.min(8)) == 0;
        let offset = if odd {
            self.random.below(16)
        } else {
            8 * self.random.below(3)
        };
        self.define(Type::I64, format!("add {base}, {offset}L"))
    }

    fn value(&mut self, ty: Type, depth: usize) -> String {
        let wide = usize::from(ty == Type::I64);
        let deeper = depth.saturating_sub(1);
        let operation = match self.random.below(if depth == 0 { 4 } else { 12 }) {
            0 => return self.constant(ty),
            1 | 2 if !self.values[wide].is_empty() => {
                let index = self.random.below(self.values[wide].len());
                return self.values[wide][index].clone();
            }
            1..=3 => {
                let size = self.random.pick(&["", "", "", ".1", ".s1", ".2", ".s2"]);
                format!("load{size} {}", self.address())
            }
            4 if ty == Type::I32 => return self.condition(deeper),
            4 | 5 => {
                let own = ["truncate", self.random.pick(&["sext.4", "zext.4"])][wide];
                let op = self
                    .random
                    .pick(&[own, own, own, "sext.1", "zext.1", "sext.2", "zext.2"]);
                format!("{op} {}", self.value(TYPES[1 - wide], deeper))
            }
            6 => {
                let op = self.random.pick(&["div", "rem", "udiv", "urem"]);
                let divisor =
                    self.random
                        .pick(&[2, 3, 7, 8, 10, 641, -5, -16, 0x7fff_ffff, i32::MIN]);
                format!(
                    "{op} {}, {divisor}{}",
                    self.value(ty, deeper),
                    ["", "L"][wide]
                )
            }
            choice => {
                let ops = [
                    "add", "add", "sub", "mul", "and", "or", "xor", "shl", "shr", "ushr",
                ];
                let (op, left) = (self.random.pick(&ops), self.value(ty, deeper));
                let right = if choice < 10 {
                    self.constant(ty)
                } else {
                    self.value(ty, deeper)
                };
                format!("{op} {left}, {right}")
            }
        };
        let value = self.define(ty, operation);
        self.values[wide].push(value.clone());
        value
    }

    fn condition(&mut self, depth: usize) -> String {
        if self.random.below(3) == 0 {
            let (value, tag) = (self.value(Type::I32, depth), self.random.below(3));
            let untagged = self.define(Type::I32, format!("sub {value}, {tag}"));
            let mask = self.random.pick(&[1, 3, 3, 7, -4]);
            return self.define(Type::I32, format!("and {untagged}, {mask}"));
        }
        let op = self.random.pick(&[
            "eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge",
        ]);
        let ty = self.random.pick(&TYPES);
        let (left, right) = (self.value(ty, depth), self.value(ty, 0));
        self.define(Type::I32, format!("{op} {left}, {right}"))
    }

    fn arguments(&mut self) -> String {
        let given = self.random.below(self.tameness.min(4)) == 0;
        let (pointer, aggregate) = match given {
            true => (self.random.pick(&self.objects), self.address()),
            false => ("@memory", "@table".into()),
        };
        format!(
            "{}, {pointer}, {SHAPE} {aggregate}",
            self.value(Type::I64, 1)
        )
    }

    fn statement(&mut self, callees: usize) {
        let line = match self.random.below(12) {
            0 => format!("zero.{} {}", self.random.pick(&[3, 8, 16]), self.address()),
            1 => {
                let (to, from) = self.random.pick(&[
                    ("$a", "$b"),
                    ("$b", "$a"),
                    ("@memory", "$a"),
                    ("$b", "@table"),
                ]);
                format!("copy.{} {to}, {from}", self.random.pick(&[4, 13, 24]))
            }
            2 if callees > 0 => {
                let call = format!(
                    "call @f{}({})",
                    self.random.below(callees),
                    self.arguments()
                );
                format!(
                    "store {1}, {0}",
                    self.define(Type::I64, call),
                    self.address()
                )
            }
            _ => {
                let (size, ty) = (
                    self.random.pick(&["", "", "", ".1", ".2"]),
                    self.random.pick(&TYPES),
                );
                format!("store{size} {1}, {0}", self.value(ty, 3), self.address())
            }
        };
        self.line(line);
    }

    /// An edge from block `from`. One that goes back passes the test of the fuel.
    fn edge(&mut self, from: usize, blocks: usize) -> String {
        let argument = if self.random.below(2) == 0 {
            self.random.below(2).to_string()
        } else {
            self.value(Type::I32, 1)
        };
        let cold = self.random.pick(&["", "", "", "", " cold"]);
        match self.random.below(4) {
            0 => format!("again{}({argument}){cold}", self.random.below(from + 1)),
            _ => format!(
                "b{}({argument}){cold}",
                blocks.min(from + 1 + self.random.below(3))
            ),
        }
    }

    fn block(&mut self, block: usize, blocks: usize, callees: usize) {
        self.line(format!(
            "again{block}(%q{block}: i32):
            %fuel{block}: i32 = load $fuel
            %less{block}: i32 = sub %fuel{block}, 1
            store $fuel, %less{block}
            branch %less{block}, b{block}(%q{block}), b{blocks}(0)
            b{block}(%p{block}: i32):"
        ));
        self.values = [vec![format!("%p{block}")], vec!["%x".into()]];
        for _ in 0..self.random.below(4) {
            self.statement(callees);
        }
        let edges = [(); 3].map(|()| self.edge(block, blocks));
        let [first, second, third] = &edges;
        let last = match self.random.below(12) {
            0..=2 => format!("jump {first}"),
            3 | 4 => format!("branch %p{block}, {first}, {second}"),
            5 => format!("switch %p{block}, {first}, [0, 5] {second}, [1] {third}"),
            7 => {
                let (key, to) = (self.condition(1), block + 1);
                let cases =
                    (-1..4).map(|key| format!(", [{key}] b{to}({})", self.constant(Type::I32)));
                format!("switch {key}, {first}{}", cases.collect::<String>())
            }
            6 if callees > 0 => format!(
                "tail_call @f{}(%x, @memory, {SHAPE} %copy)",
                self.random.below(callees)
            ),
            _ => format!("branch {}, {first}, {second}", self.condition(1)),
        };
        self.line(last);
    }

    fn function(&mut self, number: usize) {
        let hint = self
            .random
            .pick(&["", "", "inline", "always_inline", "noinline"]);
        self.line(format!(
            "@f{number} = local function(i64, i64, {SHAPE}) -> i64 {hint} {{
            $a = slot size {BYTES} align 8
            $b = slot size {BYTES} align 8
            $fuel = slot size 4 align 4
            entry(%x: i64, %pointer: i64, %copy: i64):
            store $fuel, 6
            zero.{BYTES} $a
            copy.{BYTES} $b, @table
            copy.16 $a, %copy
            store %copy, %x
            jump again0(0)"
        ));
        self.objects = vec!["$a", "$a", "$b", "$b", "@memory", "%pointer"];
        self.tameness = self.random.pick(&[4, 40, 1000]);
        let blocks = 1 + self.random.below(8);
        (0..blocks).for_each(|block| self.block(block, blocks, number));
        self.line(format!("b{blocks}(%last: i32):"));
        let start = self.define(Type::I64, "zext.4 %last".into());
        let sum = self.checksum(start, &["$a", "$b"], 24);
        self.line(format!("return {sum}\n}}"));
    }

    fn checksum(&mut self, mut sum: String, objects: &[&str], bytes: usize) -> String {
        for (object, offset) in objects
            .iter()
            .flat_map(|o| (0..bytes).step_by(8).map(move |at| (o, at)))
        {
            let address = self.define(Type::I64, format!("add {object}, {offset}L"));
            let word = self.define(Type::I64, format!("load {address}"));
            let turned = self.define(Type::I64, format!("rotl {sum}, 7"));
            sum = self.define(Type::I64, format!("add {turned}, {word}"));
        }
        sum
    }
}

fn module_text(seed: u64) -> String {
    let mut writer = Writer {
        random: Random(seed),
        text: String::new(),
        names: 0,
        objects: Vec::new(),
        tameness: 1,
        values: Default::default(),
    };
    let bytes: String = (0..BYTES)
        .map(|_| format!("\\{:02x}", writer.random.below(256)))
        .collect();
    writer.line(format!("@memory = data size {BYTES} align 8 \"{bytes}\""));
    writer.line(format!(
        "@table = constant size {BYTES} align 8 \"{bytes}\""
    ));
    (0..FUNCTIONS).for_each(|number| writer.function(number));
    writer.line("@run = function() -> i32 {\nentry:".into());
    let mut sum = "1L".to_owned();
    for number in (0..FUNCTIONS).chain(2..FUNCTIONS) {
        let result = writer.define(
            Type::I64,
            format!("call @f{number}({sum}, @memory, {SHAPE} @table)"),
        );
        let mixed = writer.define(Type::I64, format!("xor {sum}, {result}"));
        sum = writer.checksum(mixed, &["@memory"], BYTES);
    }
    writer.line(format!(
        "%high: i64 = ushr {sum}, 32\n%all: i64 = xor %high, {sum}\n%low: i32 = truncate %all\nreturn %low\n}}"
    ));
    writer.text
}

#[test]
fn optimisation_keeps_the_meaning_of_random_modules() {
    let rounds = std::env::var("MCLOSURE_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    for seed in 0..10 * rounds {
        let text = module_text(seed);
        let module = ir::parse(&text).unwrap();
        let run = |module: &ir::Module| call(&load(&[module], |_| None).unwrap(), "run");
        let expected = run(&module);
        for (name, optimiser, level) in OPTIMISERS {
            let mut optimised = module.clone();
            let mut options = OptimiseOptions::from(level);
            options.verify = true;
            optimiser(&mut optimised, &options);
            assert!(run(&optimised) == expected, "seed {seed}, {name}:\n{text}");
        }
    }
}
