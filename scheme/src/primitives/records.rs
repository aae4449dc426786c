//! Record types and their procedures: what `define-record-type` expands into, and R6RS's procedural
//! layer. The procedures made here are inlined where they are called through a global variable.

use rustc_hash::FxHashMap;

use super::{State, argument};
use crate::heap::layout::MAX_FIELDS;
use crate::heap::{Error, Handle, Heap, Record, RecordPlan, RecordType, Result, Value, pairs};
use crate::machine::code::RecordOperation;
use crate::machine::{Machine, primitives};

primitives! {
    &mut Machine;
    /// A new record type with no parent.
    "%make-record-type"(name: Symbol, fields: List) [fails, allocates] => make_plain_type;
    /// A record type, which is new unless one has been made with this uid.
    "%rnrs:make-record-type-descriptor"(
        name: Symbol, parent: Any, uid: Any, is_sealed: Boolean, is_opaque: Boolean, fields: Vector
    ) [fails, allocates] => make_descriptor;
    /// Makes equal? compare the records of a type by their fields, and gives the type.
    "%structural!"(record_type: Any) [fails] => |vm, a| {
        record_type(a[0])?.make_structural(&mut vm.heap);
        Ok(a[0])
    };
    /// The type of SRFI 160's vectors, which the reader makes too.
    "%numeric-vector-type"() [allocates] => |vm, _| Ok(vm.heap.numeric_vector_type().into());
    /// A procedure that makes a record, with an argument for each of these fields, or for all.
    "%record-constructor"(record_type: Any, name: Symbol, [fields: List]) [fails, allocates]
        => constructor;
    /// A procedure that recognises the records of a type.
    "%record-predicate"(record_type: Any, name: Symbol) [fails, allocates]
        => |vm, a| procedure(vm, a[0], a[1], RecordOperation::Test);
    /// A procedure that reads one of the fields that a type adds.
    "%record-accessor"(record_type: Any, field: Index, name: Symbol) [fails, allocates]
        => |vm, a| procedure(vm, a[0], a[2], RecordOperation::Get(field(a[0], a[1])?));
    /// A procedure that writes one.
    "%record-modifier"(record_type: Any, field: Index, name: Symbol) [fails, allocates]
        => |vm, a| procedure(vm, a[0], a[2], RecordOperation::Set(field(a[0], a[1])?));
    /// The vector in which a type keeps its predicate, and then each field's accessor and mutator.
    "%record-procedures"(record_type: Any) [fails, allocates]
        => |vm, a| Ok(record_type(a[0])?.procedures(&mut vm.heap));
    /// Whether obj is a record of a type, or of one of its descendants.
    "%record-of?"(obj: Any, record_type: Any) [predicate, fails] => |_, a| {
        let wanted = record_type(a[1]).map_err(|error| error.with_who("match"))?;
        Ok(a[0].as_record().is_some_and(|record| record.record_type().extends(wanted)).into())
    };
    /// The field of such a record that has this name or number.
    "%record-field"(record: Any, record_type: Any, field: Any) [fails]
        => |_, a| matched_field(a).map(|(record, index)| record.get(index));
    /// Replaces it, if it is mutable.
    "%set-record-field!"(record: Any, record_type: Any, field: Any, obj: Any) [fails]
        => set_matched_field;
    /// Whether obj is a record type.
    "%rnrs:record-type-descriptor?"(obj: Any) [predicate, inline(Rule::is_kind(Kind::RecordType))]
        => |_, a| Ok(a[0].as_record_type().is_some().into());
    /// Whether obj is a record of a type that is not opaque.
    "%rnrs:record?"(obj: Any) [predicate] => |_, a| Ok(visible_type(a[0]).is_some().into());
    /// The type of a record, which must not be opaque.
    "%rnrs:record-rtd"(record: Any) [fails] => |_, a| {
        let found = visible_type(a[0]).map(Value::from);
        found.ok_or_else(|| Error::expected("a record of a type that is not opaque", a[0]))
    };
    /// The name of a record type.
    "%rnrs:record-type-name"(record_type: Any) [fails] => |_, a| Ok(record_type(a[0])?.name());
    /// The parent of a record type, or #f.
    "%rnrs:record-type-parent"(record_type: Any) [fails]
        => |_, a| Ok(record_type(a[0])?.parent().map_or(Value::FALSE, Value::from));
    /// The uid of a record type, or #f if it is generative.
    "%rnrs:record-type-uid"(record_type: Any) [fails] => |_, a| Ok(record_type(a[0])?.uid());
    /// Whether a record type cannot be a parent.
    "%rnrs:record-type-sealed?"(record_type: Any) [predicate, fails]
        => |_, a| Ok(record_type(a[0])?.is_sealed().into());
    /// Whether the records of a type are hidden from record? and record-rtd.
    "%rnrs:record-type-opaque?"(record_type: Any) [predicate, fails]
        => |_, a| Ok(record_type(a[0])?.is_opaque().into());
    /// A vector of the names of the fields that a record type adds.
    "%rnrs:record-type-field-names"(record_type: Any) [fails, allocates] => |vm, a| {
        let fields = record_type(a[0])?.own_fields();
        Ok(vm.heap.make_vector(fields.len(), |index| fields[index].0)?.into())
    };
    /// Whether field k of those that a record type adds is mutable.
    "%rnrs:record-field-mutable?"(record_type: Any, k: Index) [predicate, fails] => |_, a| {
        let fields = record_type(a[0])?.own_fields();
        Ok(fields[argument::index(a[1], fields.len())?].1.into())
    };
}

/// The index of the last field of this name, which hides any that are inherited.
#[inline]
pub(super) fn index_of(record_type: RecordType, name: Value) -> Option<usize> {
    let names = pairs(record_type.field_names()).enumerate();
    let found = names.filter(|(_, pair)| pair.car() == name).last();
    found.map(|(index, _)| index)
}

/// The record and the index of the field that `match` asks for with a record, its type and a field.
fn matched_field(arguments: &[Value]) -> Result<(Record, usize)> {
    let (wanted, field) = (record_type(arguments[1])?, arguments[2]);
    let index = match field.as_index() {
        Some(index) => Some(index).filter(|&index| index < wanted.field_count()),
        None => index_of(wanted, field),
    };
    let record = arguments[0]
        .as_record()
        .filter(|it| it.record_type().extends(wanted));
    let missing = || Error::new("there is no such field:", &[field, wanted.into()]);
    record.zip(index).ok_or_else(|| missing().with_who("match"))
}

fn set_matched_field(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (record, index) = matched_field(arguments)?;
    let mut fields = record
        .record_type()
        .lineage()
        .flat_map(RecordType::own_fields);
    if let Some((name, false)) = fields.nth(index) {
        return Err(Error::expected("a mutable field", name).with_who("match"));
    }
    record.set(&mut vm.heap, index, arguments[3]);
    Ok(Value::UNSPECIFIED)
}

const MAX_ANCESTORS: usize = 1000;

/// The nongenerative types, by the hashes of their uids.
pub(super) type Registry = FxHashMap<u64, Vec<Handle>>;

pub(super) fn record_type(value: Value) -> Result<RecordType> {
    (value.as_record_type()).ok_or_else(|| Error::expected("a record type", value))
}

fn visible_type(value: Value) -> Option<RecordType> {
    Some(value.as_record()?.record_type()).filter(|found| !found.is_opaque())
}

pub(super) fn with_uid(vm: &Machine, uid: Value) -> Option<RecordType> {
    let registry = &vm.parts.get::<State>().record_types;
    let namesakes = registry.get(&uid.as_symbol()?.hash())?.iter();
    (namesakes.filter_map(|known| known.get().as_record_type())).find(|known| known.uid() == uid)
}

pub(super) fn make_type(vm: &mut Machine, plan: &RecordPlan) -> Result<RecordType> {
    if let Some(known) = with_uid(vm, plan.uid) {
        let clash = || Error::new("a different record type has the uid", &[plan.uid]);
        return plan.describes(known).then_some(known).ok_or_else(clash);
    }
    if let Some(parent) = plan.parent.filter(|parent| parent.is_sealed()) {
        return Err(Error::expected(
            "a parent that is not sealed",
            parent.into(),
        ));
    }
    if plan.parent.map_or(0, RecordType::field_count) + plan.fields.len() > MAX_FIELDS
        || plan.parent.map_or(0, |parent| parent.lineage().count()) > MAX_ANCESTORS
    {
        let message = format!("more than {MAX_FIELDS} fields or {MAX_ANCESTORS} ancestors in");
        return Err(Error::new(message, &[plan.name]).restriction());
    }
    let made = vm.heap.record_type(plan);
    if let Some(uid) = plan.uid.as_symbol() {
        let (handle, state) = (vm.heap.root(made), vm.parts.get_mut::<State>());
        (state.record_types.entry(uid.hash()).or_default()).push(handle);
    }
    Ok(made)
}

/// The system's own types, whose names start with `%`, are sealed and opaque.
fn make_plain_type(vm: &mut Machine, arguments: &[Value]) -> Result {
    let is_private = (argument::symbol(arguments[0])?.name(&vm.heap)).starts_with('%');
    let names = arguments[1].list_to_vec().unwrap_or_default();
    let plan = RecordPlan {
        name: arguments[0],
        parent: None,
        uid: Value::FALSE,
        is_sealed: is_private,
        is_opaque: is_private,
        fields: &Vec::from_iter(names.into_iter().map(|name| (name, true))),
    };
    Ok(make_type(vm, &plan)?.into())
}

fn field_spec(heap: &Heap, spec: Value) -> Result<(Value, bool)> {
    if let Some(&[kind, name]) = spec.list_to_vec().as_deref()
        && name.as_symbol().is_some()
        && let Some(kind @ ("mutable" | "immutable")) = kind.as_symbol().map(|k| k.name(heap))
    {
        return Ok((name, kind == "mutable"));
    }
    Err(Error::expected("(mutable name) or (immutable name)", spec))
}

fn make_descriptor(vm: &mut Machine, arguments: &[Value]) -> Result {
    let given = |index: usize| Some(arguments[index]).filter(|value| value.is_true());
    given(2).map(argument::symbol).transpose()?;
    let specs = argument::vector(arguments[5])?.items(&vm.heap).iter();
    let fields = specs.map(|&spec| field_spec(&vm.heap, spec));
    let fields = fields.collect::<Result<Vec<_>>>()?;
    let plan = RecordPlan {
        name: argument::symbol(arguments[0])?.into(),
        parent: given(1).map(record_type).transpose()?,
        uid: arguments[2],
        is_sealed: arguments[3].is_true(),
        is_opaque: arguments[4].is_true(),
        fields: &fields,
    };
    Ok(make_type(vm, &plan)?.into())
}

/// The place in a record of one of the fields that its type adds.
fn field(of: Value, index: Value) -> Result<u16> {
    let of = record_type(of)?;
    let inherited = of.inherited_count();
    Ok((inherited + argument::index(index, of.field_count() - inherited)?) as u16)
}

/// `(%record-constructor type name fields)`, where `fields` lists a field for each argument.
fn constructor(vm: &mut Machine, args: &[Value]) -> Result {
    let count = record_type(args[0])?.field_count();
    let mut sources = Vec::from_iter((0..count).map(Some));
    if let Some(fields) = args.get(2).and_then(|list| list.list_to_vec()) {
        sources.fill(None);
        for (argument, index) in fields.into_iter().enumerate() {
            sources[argument::index(index, count)?] = Some(argument);
        }
    }
    procedure(vm, args[0], args[1], RecordOperation::Construct(sources))
}

fn procedure(vm: &mut Machine, of: Value, name: Value, does: RecordOperation) -> Result {
    let name = argument::symbol(name)?.name(&vm.heap).to_owned();
    Ok(vm.record_procedure(&name, record_type(of)?, does))
}
