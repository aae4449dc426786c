//! Builtins that ask the compiler a question. They evaluate no operand but the one they choose.

use mclosure_jit::Level;

use super::Invocation;
use crate::check::nodes::is_constant;
use crate::check::{Checked, Checker, Constancy};
use crate::typed::{Builtin, Expr, ExprKind, Variables, has_side_effects};
use crate::types::{Kind, RecordKind, Type};

#[derive(Clone, Copy)]
pub(super) enum Query {
    IsConstant,
    Choose,
    ClassifyType,
    ObjectSize { is_dynamic: bool },
    File,
    Function,
    Line,
}

pub(super) fn recognize(name: &str) -> Option<Query> {
    Some(match name {
        "constant_p" => Query::IsConstant,
        "choose_expr" => Query::Choose,
        "classify_type" => Query::ClassifyType,
        "object_size" => Query::ObjectSize { is_dynamic: false },
        "dynamic_object_size" => Query::ObjectSize { is_dynamic: true },
        "FILE" => Query::File,
        "FUNCTION" => Query::Function,
        "LINE" => Query::Line,
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn query_builtin(&mut self, query: Query, call: Invocation<'a>) -> Checked<Expr> {
        match query {
            Query::IsConstant => {
                let [value] = self.operands(call)?;
                Ok(self.int(self.is_known_constant(&value).into(), Type::INT))
            }
            Query::Choose => {
                let [condition, then, otherwise] = self.written(call)?;
                let (condition, _) =
                    self.integer_constant(condition, "the condition of '__builtin_choose_expr'")?;
                let (then, otherwise) = (self.expression(then)?, self.expression(otherwise)?);
                Ok(if condition != 0 { then } else { otherwise })
            }
            Query::ClassifyType => {
                let [value] = self.operands(call)?;
                Ok(self.int(self.type_class(value.ty), Type::INT))
            }
            Query::ObjectSize { is_dynamic } => self.object_size(call, is_dynamic),
            Query::File | Query::Function | Query::Line => {
                let [] = self.written(call)?;
                let (file, line) = self
                    .diagnostics
                    .sources
                    .location(self.at)
                    .map_or((Vec::new(), 0), |it| {
                        (self.options.macro_paths.apply(it.file).into(), it.line)
                    });
                let answer = match query {
                    Query::File => self.string(Type::CHAR, file),
                    Query::Function => self.function_name(),
                    _ => self.int(line.into(), Type::INT),
                };
                self.value(answer)
            }
        }
    }

    /// "Unknown" is always a right answer: no upper bound, or a lower bound of zero.
    fn object_size(&mut self, call: Invocation<'a>, is_dynamic: bool) -> Checked<Expr> {
        let any_pointer = self.any_pointer();
        let [pointer, kind] = self.operands(call)?;
        let is_to_rows = (self.types.pointee(pointer.ty)).is_some_and(|it| self.types.is_array(it));
        let pointer = self.operand_as(call, 0, pointer, any_pointer)?;
        let kind = self.operand_as(call, 1, kind, Type::INT)?;
        let kind @ 0..=3 = self.constant_operand(call, 1, &kind)? else {
            return self.fail(format!("argument 2 of '{}' must be from 0 to 3", call.name));
        };
        let (by_member, wants_lower_bound) = (kind & 1 != 0, kind & 2 != 0);
        let variables = Variables {
            types: &self.types,
            locals: &self.locals,
            globals: &self.globals,
        };
        let room = variables.room_at(&pointer, by_member);
        if wants_lower_bound {
            // Behind a pointer of unknown origin there may be less than a whole member.
            let whole = variables.room_at(&pointer, false);
            let row = variables
                .room_in_row(&pointer)
                .filter(|_| by_member && !is_to_rows);
            return Ok(self.size(row.or(room).min(whole).unwrap_or(0)));
        }
        let can_wait = self.options.optimise.level > Level::O0
            && self.constancy == Constancy::Free
            && self.frame.function.is_some()
            && !has_side_effects(&pointer);
        Ok(match room {
            None if can_wait => self.builtin_node(
                Builtin::ObjectSize { is_dynamic },
                vec![pointer],
                Type::ULONG,
            ),
            _ => self.size(room.unwrap_or(u64::MAX)),
        })
    }

    /// A number, a string literal, or a character of one.
    fn is_known_constant(&self, value: &Expr) -> bool {
        let is_string = |pointer: &Expr| match &pointer.kind {
            ExprKind::AddressOf(place) => {
                matches!(place.kind, ExprKind::Global(it) if self.histories[it.index()].literal)
            }
            _ => false,
        };
        match &value.kind {
            ExprKind::Load(place) => {
                matches!(&place.kind, ExprKind::Deref(it) if self.evaluate_string(it).is_some())
            }
            _ => is_constant(value) || is_string(value) && self.evaluate_string(value).is_some(),
        }
    }

    /// GCC's number for a kind of type.
    fn type_class(&self, ty: Type) -> i128 {
        match self.types.kind(ty) {
            Kind::Void => 0,
            Kind::Int(_) | Kind::Narrow { .. } | Kind::Enum(_) => 1,
            Kind::Pointer(_) | Kind::Array(..) | Kind::Function(_) => 5,
            Kind::Float(_) => 8,
            Kind::Complex(_) => 9,
            Kind::Record(id) if self.types.record(id).kind == RecordKind::Struct => 12,
            Kind::Record(_) => 13,
        }
    }
}
