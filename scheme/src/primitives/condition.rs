//! R6RS's conditions: the standard types, and the simple conditions that make up an error object.

use super::{argument, records};
use crate::heap::layout::Kind;
use crate::heap::{
    Condition, Error, ErrorKind, Heap, Record, RecordPlan, RecordType, Result, STANDARD_UID, Value,
    pairs,
};
use crate::machine::{Machine, primitives};
use crate::source::Position;

primitives! {
    &mut Machine;
    /// The standard condition type of this name.
    "%condition-type"(name: Symbol) [fails, allocates] => |vm, a| {
        let name = argument::symbol(a[0])?.name(&vm.heap).to_owned();
        Ok(standard_type(vm, &name)?.into())
    };
    /// A condition with the simple conditions of all these.
    "%rnrs:condition"(..condition: Error) [fails, allocates] => compound;
    /// A list of the simple conditions that make up a condition.
    "%rnrs:simple-conditions"(condition: Error) [fails, allocates] => |vm, a| {
        let all = components(vm, a[0])?;
        Ok(vm.heap.list_of(all.len(), Value::NIL, |i| all[i].into()))
    };
    /// The first simple condition of obj that has a type, or #f.
    "%find-condition"(record_type: Any, obj: Any) [fails, allocates]
        => |vm, a| Ok(find(vm, a[0], a[1])?.map_or(Value::FALSE, Value::from));
    /// A field of the first simple condition that has a type. It fails in the name of who.
    "%condition-ref"(who: Symbol, record_type: Any, field: Symbol, condition: Error)
        [fails, allocates] => field;
    /// The system's number for the failure that obj tells of, or #f.
    "%error-errno"(obj: Any) [] => |_, a| Ok(a[0].as_condition().map_or(Value::FALSE, Condition::errno));
}

/// Each type's name, its parent's, and those of the fields that it adds.
const TYPES: &str = "\
&condition
&message &condition message
&irritants &condition irritants
&who &condition who
&warning &condition
&serious &condition
&error &serious
&violation &serious
&assertion &violation
&non-continuable &violation
&implementation-restriction &violation
&no-infinities &implementation-restriction
&no-nans &implementation-restriction
&lexical &violation
&syntax &violation form subform
&undefined &violation
&i/o &error
&i/o-read &i/o
&i/o-write &i/o
&i/o-invalid-position &i/o position
&i/o-filename &i/o filename
&i/o-file-protection &i/o-filename
&i/o-file-is-read-only &i/o-file-protection
&i/o-file-already-exists &i/o-filename
&i/o-file-does-not-exist &i/o-filename
&i/o-port &i/o port
&i/o-decoding &i/o-port
&i/o-encoding &i/o-port char";

/// The types are nongenerative, so each is made once, when it is first needed.
fn standard_type(vm: &mut Machine, name: &str) -> Result<RecordType> {
    let uid = vm.heap.symbol(&format!("{STANDARD_UID}{name}"));
    if let Some(known) = records::with_uid(vm, uid) {
        return Ok(known);
    }
    let mut rows = TYPES.lines().map(|line| line.split(' '));
    let row = rows.find_map(|mut words| (words.next() == Some(name)).then_some(words));
    let mut words = row.ok_or_else(|| Error::expected("a standard condition type", uid))?;
    let parent = words.next().map(|parent| standard_type(vm, parent));
    let plan = RecordPlan {
        name: vm.heap.symbol(name),
        parent: parent.transpose()?,
        uid,
        is_sealed: false,
        is_opaque: false,
        fields: &Vec::from_iter(words.map(|field| (vm.heap.symbol(field), false))),
    };
    records::make_type(vm, &plan)
}

/// A simple condition. The fields that are not given are `#f`.
fn simple(vm: &mut Machine, name: &str, fields: &[Value]) -> Result {
    let record_type = standard_type(vm, name)?;
    let mut words = [&[record_type.into()], fields].concat();
    words.resize(1 + record_type.field_count(), Value::FALSE);
    Ok(vm.heap.object(Kind::Record, &words))
}

/// The simple conditions that say what an error object does, as types' names and their fields.
fn analyse(heap: &Heap, error: Condition) -> Vec<(String, Vec<Value>)> {
    let items = |list: Value| list.list_to_vec().unwrap_or_default();
    let (mut who, mut message, mut irritants) = (error.who(), error.message(), error.irritants());
    // R7RS's `error` may have been called with the arguments of R6RS's.
    if let Some(rest) = irritants.as_pair()
        && !who.is_true()
        && message.as_string().is_none()
        && rest.car().as_string().is_some()
    {
        (who, message, irritants) = (message, rest.car(), rest.cdr());
    }
    let mut all = match (error.named_type(heap), error.kind()) {
        (Some((name, fields)), _) => vec![(name, items(fields))],
        (None, ErrorKind::General) => vec![("&assertion", vec![])],
        (None, ErrorKind::Read) => vec![("&lexical", vec![]), ("&i/o-read", vec![])],
        (None, ErrorKind::File) => vec![("&i/o", vec![])],
        (None, ErrorKind::Syntax) => vec![("&syntax", items(irritants))],
        (None, ErrorKind::Unbound) => vec![("&undefined", vec![])],
        (None, ErrorKind::Runaway) => vec![("&implementation-restriction", vec![])],
    };
    all.extend(who.is_true().then(|| ("&who", vec![who])));
    all.extend([("&message", vec![message]), ("&irritants", vec![irritants])]);
    Vec::from_iter(all.into_iter().map(|(name, fields)| (name.into(), fields)))
}

fn components(vm: &mut Machine, value: Value) -> Result<Vec<Record>> {
    let Some(error) = value.as_condition() else {
        let simple = value.as_simple_condition(&vm.heap);
        return Ok(vec![
            simple.ok_or_else(|| Error::expected("a condition", value))?,
        ]);
    };
    if error.components().is_none() {
        let parts = analyse(&vm.heap, error);
        let all = parts.iter().map(|(name, fields)| simple(vm, name, fields));
        let all = all.collect::<Result<Vec<_>>>()?;
        let list = vm.heap.list(&all);
        error.set_components(&mut vm.heap, list);
    }
    let all = pairs(error.components().unwrap_or(Value::NIL));
    Ok(all.filter_map(|pair| pair.car().as_record()).collect())
}

/// An error that is raised again with more conditions keeps its position.
fn compound(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (mut all, mut position) = (Vec::new(), Position::UNKNOWN);
    for &argument in arguments {
        all.append(&mut components(vm, argument)?);
        vm.heap.ensure_room(all.len(), 2 * size_of::<Value>())?;
        position = (argument.as_condition()).map_or(position, |e| position.or(e.position()));
    }
    Ok(vm.heap.compound(&all, position).into())
}

fn find(vm: &mut Machine, record_type: Value, value: Value) -> Result<Option<Record>> {
    let wanted = records::record_type(record_type)?;
    let has_type = |record: &Record| record.record_type().extends(wanted);
    Ok(match value.as_condition() {
        Some(_) => components(vm, value)?.into_iter().find(has_type),
        None => value.as_record().filter(has_type),
    })
}

fn field(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (wanted, condition) = (records::record_type(arguments[1])?, arguments[3]);
    let names = wanted.field_names().list_to_vec().unwrap_or_default();
    let index = names.iter().rposition(|&name| name == arguments[2]);
    if let (Some(simple), Some(index)) = (find(vm, arguments[1], condition)?, index) {
        return Ok(simple.get(index));
    }
    let [who, name] = [arguments[0], wanted.name()].map(argument::symbol);
    let what = format!("a condition of type {}", name?.name(&vm.heap));
    Err(Error::expected(&what, condition).with_who(who?.name(&vm.heap).to_owned()))
}
