//! The ways to use a name, a line each, as `,describe` shows them.

use crate::heap::Value;
use crate::machine::Machine;
use crate::machine::code::{
    Builtin, Code, Op, Passing, RECORD_TYPE, RecordOperation, Step, Storage,
};
use crate::print::abbreviated;
use crate::read::SourceText;
use crate::source::Position;

/// How much of a macro's definition is read for its patterns.
const MOST_LINES: usize = 500;
const PATTERN_WIDTH: usize = 200;

/// The calls of a procedure; or else the value itself.
pub(super) fn of_value(vm: &Machine, name: &str, value: Value) -> String {
    let plainly = || format!("{name} = {}", vm.sketch(value));
    let Some(code) = value.as_procedure().map(Code::of_procedure) else {
        return plainly();
    };
    let call = |parameters: Vec<String>| {
        format!("({})", [vec![name.into()], parameters].concat().join(" "))
    };
    if let Some(parameters) = crate::c::parameters_of(value) {
        return call(parameters);
    }
    match (&code.builtin, &code.steps[..]) {
        (_, [Step::Control(Op::Continue, ..)]) => plainly(),
        (Some(Builtin::Primitive(row)), _) | (_, [Step::Control(.., row)]) => {
            row.usage().replacen(row.name, name, 1)
        }
        (Some(Builtin::Parameter), _) => call(Vec::new()),
        (Some(Builtin::Record(operation)), _) => call(of_record(vm, code, operation)),
        _ if code.arity.passing == Passing::Buffered && !code.steps.is_empty() => plainly(),
        _ => Vec::from_iter(code.clauses().map(|clause| call(of_clause(vm, clause)))).join("\n"),
    }
}

fn of_clause(vm: &Machine, clause: &Code) -> Vec<String> {
    let step = clause.first_step_of_body();
    let parameter = |slot: usize| {
        let scope = (clause.scopes_at(step)).find(|it| it.storage == Storage::Slot(slot as u16));
        let name = scope.map(|scope| vm.sketch(clause.constant(scope.name)));
        let dot = if slot > clause.arity.least { ". " } else { "" };
        format!("{dot}{}", name.unwrap_or_else(|| format!("x{slot}")))
    };
    Vec::from_iter((1..clause.arity.slots()).map(parameter))
}

fn of_record(vm: &Machine, code: &Code, operation: &RecordOperation) -> Vec<String> {
    match operation {
        RecordOperation::Test => vec!["object".into()],
        RecordOperation::Get(_) => vec!["record".into()],
        RecordOperation::Set(_) => vec!["record".into(), "value".into()],
        RecordOperation::Construct(arguments) => {
            let record_type = code.constant(RECORD_TYPE).as_record_type();
            let fields = record_type.and_then(|it| it.field_names().list_to_vec());
            let mut given = Vec::from_iter(arguments.iter().zip(fields.unwrap_or_default()));
            given.retain(|(argument, _)| argument.is_some());
            given.sort_by_key(|&(argument, _)| argument);
            Vec::from_iter(given.into_iter().map(|(_, field)| vm.sketch(field)))
        }
    }
}

/// The patterns of the macro whose name stands at `position`, if its definition shows them.
pub(super) fn of_macro(vm: &mut Machine, name: &str, position: Position) -> Option<String> {
    let rules = rules_of(transformer_after(vm, position)?)?;
    let lines = rules.into_iter().filter_map(|rule| {
        let operands = rule.as_pair()?.car().as_pair()?.cdr();
        let form = vm.heap.cons(vm.heap.symbol(name), operands);
        Some(abbreviated(&vm.heap, form, PATTERN_WIDTH))
    });
    Some(Vec::from_iter(lines).join("\n")).filter(|text| !text.is_empty())
}

fn transformer_after(vm: &mut Machine, name: Position) -> Option<Value> {
    let line = |number| vm.sources.line(Position::new(name.source(), number, 1));
    let lines = Vec::from_iter((name.line()..).map_while(line).take(MOST_LINES)).join("\n");
    let from_name = String::from_iter(lines.chars().skip(name.column().checked_sub(1)? as usize));
    let mut text = SourceText::anonymous(&from_name);
    text.read(&mut vm.heap).ok()?;
    Some(text.read(&mut vm.heap).ok()??.datum)
}

/// Those of `syntax-rules`, or of a `lambda` that ends with `syntax-case`.
fn rules_of(transformer: Value) -> Option<Vec<Value>> {
    let is = |head: &Value, name| head.as_symbol().is_some_and(|head| head.is_named(name));
    match &transformer.list_to_vec()?[..] {
        [head, ellipsis, rest @ ..] if is(head, "syntax-rules") => Some(
            rest.get(usize::from(ellipsis.as_symbol().is_some())..)?
                .to_vec(),
        ),
        [head, .., last] if is(head, "lambda") => match &last.list_to_vec()?[..] {
            [head, _, _, rules @ ..] if is(head, "syntax-case") => Some(rules.to_vec()),
            _ => None,
        },
        _ => None,
    }
}
