//! Error objects, which are also R6RS's compound conditions.
//!
//! A simple condition is a record whose type descends from `&condition`. The error objects of the
//! system and of `error` only name their type, and get their simple conditions when a program
//! first asks for them. One that a program puts together from simple conditions takes its kind,
//! who, message and irritants from those, so that it answers R7RS's questions too.

use super::layout::Kind;
use super::{Complaint, Condition, ErrorKind, Heap, Record, RecordType, Value, pairs};
use crate::source::Position;

/// `#f` if its kind tells the type; a list of a type's name and fields; only the name, if a program
/// has raised it; or `#t` if it was made of simple conditions.
const TYPE: usize = 5;
const ERRNO: usize = 6;
/// A list of simple conditions, or `#f` until they are asked for.
const COMPONENTS: usize = 7;

/// What comes before its name in the uid of a standard condition type.
pub(crate) const STANDARD_UID: &str = "%rnrs:";

impl RecordType {
    /// Its name, if it is one of the condition types that R6RS defines.
    #[inline]
    pub(crate) fn standard_name(self, heap: &Heap) -> Option<&str> {
        self.uid()
            .as_symbol()?
            .name(heap)
            .strip_prefix(STANDARD_UID)
    }
}

impl Value {
    pub(crate) fn as_simple_condition(self, heap: &Heap) -> Option<Record> {
        let record = self.as_record()?;
        let root = record.record_type().lineage().next()?;
        (root.standard_name(heap) == Some("&condition")).then_some(record)
    }

    /// It as an error object, which for a simple condition is a new one.
    pub(crate) fn to_error_object(self, heap: &Heap) -> Option<Condition> {
        let simple = || Some([self.as_simple_condition(heap)?]);
        (self.as_condition()).or_else(|| Some(heap.compound(&simple()?, Position::UNKNOWN)))
    }
}

impl Condition {
    /// The name of its standard type, and that type's fields, unless its kind is all there is to it.
    pub(crate) fn named_type(self, heap: &Heap) -> Option<(&str, Value)> {
        let given = self.0.field(TYPE);
        let (name, fields) = match given.as_pair() {
            Some(pair) => (pair.car(), pair.cdr()),
            None => (given, Value::NIL),
        };
        Some((name.as_symbol()?.name(heap), fields))
    }

    pub(crate) fn is_from_system(self) -> bool {
        !self.0.field(TYPE).is_true() || self.0.field(TYPE).as_pair().is_some()
    }

    /// Whether a program has put it together from simple conditions.
    pub(crate) fn is_assembled(self) -> bool {
        self.0.field(TYPE) == Value::TRUE
    }

    /// The system's number for the failure, or `#f`.
    pub(crate) fn errno(self) -> Value {
        self.0.field(ERRNO)
    }

    /// The list of its simple conditions, if that has been made.
    pub(crate) fn components(self) -> Option<Value> {
        Some(self.0.field(COMPONENTS)).filter(|list| list.is_true())
    }

    pub(crate) fn set_components(self, heap: &mut Heap, list: Value) {
        self.0.set_field(heap, COMPONENTS, list);
    }

    /// The simple conditions that say more than its who, message and irritants do.
    pub(crate) fn particulars(self, heap: &Heap) -> impl Iterator<Item = Value> {
        let all = self.components().filter(|_| self.is_assembled());
        let is_told = |simple: &Value| {
            let name = (simple.as_record()).and_then(|r| r.record_type().standard_name(heap));
            matches!(name, Some("&who" | "&message" | "&irritants"))
        };
        let all = pairs(all.unwrap_or(Value::NIL)).map(|pair| pair.car());
        all.filter(move |simple| !is_told(simple))
    }
}

impl Heap {
    /// The error object for a complaint.
    pub(crate) fn condition(&self, complaint: &Complaint) -> Value {
        let who = (complaint.who.as_ref()).map_or(Value::FALSE, |who| self.symbol(who));
        let (message, irritants) = (&complaint.message, &complaint.irritants);
        let parts = [who, self.string(message), self.list(irritants)];
        let named_type = (complaint.named_type.as_ref()).map_or(Value::FALSE, |(name, fields)| {
            self.cons(self.symbol(name), self.list(fields))
        });
        let errno = (complaint.errno).map_or(Value::FALSE, |n| Value::fixnum(n.into()));
        let more = [named_type, errno, Value::FALSE];
        self.whole_error(complaint.kind, parts, complaint.position, more)
    }

    pub(crate) fn error_object(&self, kind: ErrorKind, parts: [Value; 3], at: Position) -> Value {
        self.whole_error(kind, parts, at, [Value::FALSE; 3])
    }

    /// An error object whose type is a name, or a list of a name and fields.
    pub(crate) fn typed_error(&self, named_type: Value, parts: [Value; 3], at: Position) -> Value {
        let name = named_type.as_pair().map_or(named_type, |pair| pair.car());
        let is_io = (name.as_symbol()).is_some_and(|name| name.name(self).starts_with("&i/o"));
        let kind = match is_io {
            true => ErrorKind::File,
            false => ErrorKind::General,
        };
        self.whole_error(kind, parts, at, [named_type, Value::FALSE, Value::FALSE])
    }

    pub(crate) fn compound(&self, components: &[Record], position: Position) -> Condition {
        let (mut who, mut message, mut irritants) = (None, None, None);
        let (mut is_read, mut is_file, mut is_syntax) = (false, false, false);
        for simple in components {
            for ancestor in simple.record_type().lineage().skip(1) {
                match ancestor.standard_name(self) {
                    Some("&who") => who = who.or(Some(simple.get(0))),
                    Some("&message") => message = message.or(Some(simple.get(0))),
                    Some("&irritants") => irritants = irritants.or(Some(simple.get(0))),
                    Some("&lexical" | "&i/o-decoding") => is_read = true,
                    Some("&i/o") => is_file = true,
                    Some("&syntax") => is_syntax = true,
                    _ => {}
                }
            }
        }
        let kind = match (is_read, is_file, is_syntax) {
            (true, ..) => ErrorKind::Read,
            (_, true, _) => ErrorKind::File,
            (.., true) => ErrorKind::Syntax,
            _ => ErrorKind::General,
        };
        let parts = [
            who.unwrap_or(Value::FALSE),
            message.unwrap_or_else(|| self.string("")),
            irritants.unwrap_or(Value::NIL),
        ];
        let list = self.list_of(components.len(), Value::NIL, |i| components[i].into());
        let made = self.whole_error(kind, parts, position, [Value::TRUE, Value::FALSE, list]);
        made.as_condition().expect("it was made an error object")
    }

    fn whole_error(
        &self,
        kind: ErrorKind,
        [who, message, irritants]: [Value; 3],
        position: Position,
        [named_type, errno, components]: [Value; 3],
    ) -> Value {
        let [kind, position] = [kind as usize, position.to_bits() as usize].map(Value::from);
        let fields = [
            kind, who, message, irritants, position, named_type, errno, components,
        ];
        self.object(Kind::Condition, &fields)
    }
}
