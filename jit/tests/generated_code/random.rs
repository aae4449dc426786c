//! Runs random functions, and compares their results with what the operations mean.
//!
//! `MCLOSURE_ROUNDS` sets the number of modules, each of which is its seed's.

use mclosure_jit::ir::{
    Builder, Data, Definition, Function, Linkage, Module, Symbol, SymbolId, Terminator, Type,
};
use mclosure_jit::{Level, OptimiseOptions, Target, optimise, optimise_quickly};

use crate::generator::{LANES, MEMORY, PARAMS, Random, call_of, generate};
use crate::harness::{TARGETS, can_run, options, run_linked};

const FUNCTIONS: usize = 250;

fn define(module: &mut Module, name: &str, definition: Definition) -> SymbolId {
    module.symbols.push(Symbol {
        definition,
        ..Symbol::new(name, Linkage::Global)
    })
}

fn data(bytes: &[u8], size: usize) -> Definition {
    Definition::Data(Data {
        size: size as u64,
        align: 8,
        bytes: bytes.into(),
        relocations: Vec::new(),
        writable: true,
    })
}

/// A program that prints each function's result for each lane, and what it should print.
fn program(seed: u64) -> (Module, String) {
    let (mut module, mut expected, mut random) = (Module::default(), String::new(), Random(seed));
    let printf = define(&mut module, "printf", Definition::External);
    let format = define(&mut module, "format", data(b"f%d %lx\n", 16));
    let global = define(&mut module, "buffer", data(&[], MEMORY));
    let mut identity = Builder::new(Function::new(
        call_of(&[Type::I64], Type::I64, false).signature,
    ));
    identity.terminate(Terminator::Return(Some(
        identity.function.blocks[identity.block].params[0],
    )));
    let identity = define(
        &mut module,
        "identity",
        Definition::Function(Box::new(identity.function)),
    );
    let mut main = Builder::new(Function::new(call_of(&[], Type::I32, false).signature));
    for number in 0..FUNCTIONS {
        let generated = generate(&mut random, 1 + number % 12, global, identity);
        let function = Definition::Function(Box::new(generated.function));
        let function = define(&mut module, &format!("f{number}"), function);
        for lane in 0..LANES {
            let mut operands = vec![main.symbol(function)];
            let inputs = PARAMS.iter().zip(&generated.inputs);
            operands.extend(inputs.map(|(&ty, lanes)| main.int(ty, lanes[lane] as i64)));
            let result = main.call(call_of(&PARAMS, Type::I64, false), &operands);
            let operands = [
                main.symbol(printf),
                main.symbol(format),
                main.int(Type::I32, number as i64),
                result,
            ];
            main.call(
                call_of(&[Type::I64, Type::I32, Type::I64], Type::I32, true),
                &operands,
            );
            expected += &format!("f{number} {:x}\n", generated.results[lane]);
        }
    }
    let zero = main.int(Type::I32, 0);
    main.terminate(Terminator::Return(Some(zero)));
    define(
        &mut module,
        "main",
        Definition::Function(Box::new(main.function)),
    );
    (module, expected)
}

#[test]
fn random_functions_compute_what_the_operations_mean() {
    let rounds = std::env::var("MCLOSURE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let (module, expected) = program(seed);
        let [mut optimised, mut quick] = [module.clone(), module.clone()];
        let mut settings = OptimiseOptions::from(Level::O2);
        settings.verify = true;
        optimise(&mut optimised, &settings);
        optimise_quickly(&mut quick, &settings);
        let targets = TARGETS.into_iter().filter(|&target| can_run(target));
        let plain = targets.map(|target| (&module, "plain", target));
        let others = [
            (&optimised, "O2", Target::HOST),
            (&quick, "quick", Target::HOST),
        ];
        for (module, form, target) in plain.chain(others) {
            // The checker takes most of the time, and these few rounds are enough for it.
            let mut options = options(target);
            options.pic = seed % 2 == 1;
            options.check_allocation = seed < 2;
            let printed = run_linked(module, &options);
            let wrong = printed
                .lines()
                .zip(expected.lines())
                .find(|(actual, wanted)| actual != wanted);
            assert!(
                printed == expected,
                "seed {seed} on {target:?}, {form}: {wrong:?}"
            );
        }
    }
}
