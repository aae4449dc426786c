//! R6RS's conditions: the standard types, and the simple conditions that make up an error object.

use smallvec::{SmallVec, smallvec};

use super::{argument, records};
use crate::heap::layout::Kind;
use crate::heap::{
    Condition, Error, ErrorKind, Record, RecordPlan, RecordType, Result, STANDARD_UID, Value, pairs,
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
        let mut all = Few::new();
        add_components(vm, a[0], &mut all)?;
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

/// Few conditions have more components or fields than fit in line.
type Few<T> = SmallVec<[T; 8]>;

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
    let uid = vm.heap.symbol(&[STANDARD_UID, name].concat());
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
    let mut words: Few<Value> = smallvec![record_type.into()];
    words.extend_from_slice(fields);
    words.resize(1 + record_type.field_count(), Value::FALSE);
    Ok(vm.heap.object(Kind::Record, &words))
}

/// A list of new simple conditions that say what an error object does.
fn analyse(vm: &mut Machine, error: Condition) -> Result {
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
    let named = (error.named_type(&vm.heap)).map(|(name, fields)| (name.to_owned(), fields));
    let mut all = Few::new();
    let mut add = |name, fields: &[Value]| simple(vm, name, fields).map(|made| all.push(made));
    match (&named, error.kind()) {
        (Some((name, fields)), _) => add(name.as_str(), &items(*fields)),
        (None, ErrorKind::General) => add("&assertion", &[]),
        (None, ErrorKind::Read) => add("&lexical", &[]).and_then(|()| add("&i/o-read", &[])),
        (None, ErrorKind::File) => add("&i/o", &[]),
        (None, ErrorKind::Syntax) => add("&syntax", &items(irritants)),
        (None, ErrorKind::Unbound) => add("&undefined", &[]),
        (None, ErrorKind::Runaway) => add("&implementation-restriction", &[]),
    }?;
    if who.is_true() {
        add("&who", &[who])?;
    }
    add("&message", &[message])?;
    add("&irritants", &[irritants])?;
    Ok(vm.heap.list(&all))
}

fn components(vm: &mut Machine, error: Condition) -> Result<impl Iterator<Item = Record> + use<>> {
    if error.components().is_none() {
        let list = analyse(vm, error)?;
        error.set_components(&mut vm.heap, list);
    }
    let all = pairs(error.components().unwrap_or(Value::NIL));
    Ok(all.filter_map(|pair| pair.car().as_record()))
}

#[inline]
fn add_components(vm: &mut Machine, value: Value, all: &mut Few<Record>) -> Result<()> {
    if let Some(error) = value.as_condition() {
        all.extend(components(vm, error)?);
        return vm.heap.ensure_room(all.len(), 2 * size_of::<Value>());
    }
    let simple = value.as_simple_condition(&vm.heap);
    all.push(simple.ok_or_else(|| Error::expected("a condition", value))?);
    Ok(())
}

/// An error that is raised again with more conditions keeps its position.
fn compound(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (mut all, mut position) = (Few::new(), Position::UNKNOWN);
    for &argument in arguments {
        add_components(vm, argument, &mut all)?;
        position = (argument.as_condition()).map_or(position, |e| position.or(e.position()));
    }
    Ok(vm.heap.compound(&all, position).into())
}

fn find(vm: &mut Machine, record_type: Value, value: Value) -> Result<Option<Record>> {
    let wanted = records::record_type(record_type)?;
    let has_type = |record: &Record| record.record_type().extends(wanted);
    Ok(match value.as_condition() {
        Some(error) => components(vm, error)?.find(has_type),
        None => value.as_record().filter(has_type),
    })
}

fn field(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (wanted, condition) = (records::record_type(arguments[1])?, arguments[3]);
    let index = records::index_of(wanted, arguments[2]);
    if let (Some(simple), Some(index)) = (find(vm, arguments[1], condition)?, index) {
        return Ok(simple.get(index));
    }
    let [who, name] = [arguments[0], wanted.name()].map(argument::symbol);
    let what = format!("a condition of type {}", name?.name(&vm.heap));
    Err(Error::expected(&what, condition).with_who(who?.name(&vm.heap).to_owned()))
}
