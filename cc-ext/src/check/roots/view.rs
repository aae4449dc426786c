//! `--walk-view`: calls that tell the collector's lab which frame each scanner belongs to, and
//! which variable each root is. They are added if `<mclosure/gc.h>` has declared them.
//!
//! | Where the program | It also calls |
//! |---|---|
//! | takes a scanner's address | `gc_view_pass_` |
//! | calls a scanner through a pointer | `gc_view_call_`, and afterwards `gc_view_return_` |
//! | calls a mover | `gc_view_slot_` |

use std::mem::{replace, take};

use super::{is_reference, is_scanner, named_place};
use crate::diagnostics::{Position, SourceMap};
use crate::typed::{Call, Data, Definition, Expr, ExprKind, Global, GlobalId, Linkage, Unit};
use crate::types::{FunctionKind, Length, Type};

struct Narrator<'a> {
    unit: &'a mut Unit,
    sources: &'a SourceMap,
    hooks: [GlobalId; 4],
}

#[derive(Clone, Copy)]
enum Hook {
    Pass,
    Call,
    Return,
    Slot,
}

pub(in crate::check) fn narrate_walks(unit: &mut Unit, sources: &SourceMap) {
    let find = |name| unit.globals.iter().position(|global| global.name == name);
    let mut hooks = [GlobalId(0); 4];
    let names = [
        "gc_view_pass_",
        "gc_view_call_",
        "gc_view_return_",
        "gc_view_slot_",
    ];
    for (hook, name) in hooks.iter_mut().zip(names) {
        let Some(index) = find(name) else { return };
        *hook = GlobalId(index as u32);
    }
    let mut narrator = Narrator {
        unit,
        sources,
        hooks,
    };
    for index in 0..narrator.unit.functions.len() {
        let mut body = take(&mut narrator.unit.functions[index].body);
        body.edit(&mut |expr, must_tail| narrator.expression(expr, must_tail));
        narrator.unit.functions[index].body = body;
    }
}

fn node(kind: ExprKind, ty: Type) -> Expr {
    Expr {
        kind,
        ty,
        position: Position::NONE,
    }
}

/// Makes `expr` compute `first` before its own value.
fn precede(expr: &mut Expr, first: Expr) {
    let value = replace(&mut expr.kind, ExprKind::Int(0));
    let value = Expr {
        kind: value,
        ..expr.clone()
    };
    expr.kind = ExprKind::Comma(Box::new(first), Box::new(value));
}

/// Whether computing an expression again does no harm.
fn is_repeatable(expr: &Expr) -> bool {
    use ExprKind::*;
    match &expr.kind {
        Load(inner)
        | Deref(inner)
        | Convert(inner)
        | AddressOf(inner)
        | Member { base: inner, .. } => is_repeatable(inner),
        kind => matches!(kind, Local(_) | Global(_)),
    }
}

impl Narrator<'_> {
    fn expression(&mut self, expr: &mut Expr, must_tail: bool) {
        if let Some(pass) = self.pass(expr) {
            return precede(expr, pass);
        }
        let ExprKind::Call(call) = &mut expr.kind else {
            return expr.edit_operands(&mut |it, must_tail| self.expression(it, must_tail));
        };
        let called = self.call(call, expr.position);
        if let Some(closure) = called.filter(|_| !must_tail && self.unit.types.is_void(expr.ty)) {
            let call = replace(expr, self.hook(Hook::Return, vec![closure]));
            precede(expr, call);
        }
    }

    /// Returns the callee, if it is a scanner.
    fn call(&mut self, call: &mut Call, position: Position) -> Option<Expr> {
        let name = call.arguments.first().map(|it| self.spell(named_place(it)));
        call.arguments
            .iter_mut()
            .for_each(|it| self.expression(it, false));
        let (types, [argument]) = (&self.unit.types, &mut call.arguments[..]) else {
            return None;
        };
        if call.callee.addressed_global().is_some() || call.callee.addressed_nested().is_some() {
            return None;
        }
        let signature = types.callee_signature(call.callee.ty)?;
        if is_reference(types, signature.result)
            && is_reference(types, *signature.parameters.first()?)
        {
            let arguments = [self.string(&name?)].into_iter().chain(self.line(position));
            let arguments = arguments.collect();
            precede(argument, self.hook(Hook::Slot, arguments));
        } else if self.is_pair(call.callee.ty) && is_repeatable(&call.callee) {
            precede(argument, self.hook(Hook::Call, vec![call.callee.clone()]));
            return Some(call.callee.clone());
        }
        None
    }

    fn is_pair(&self, pointer: Type) -> bool {
        let types = &self.unit.types;
        let is_pair =
            |it| is_scanner(types, it) && types.function_kind(it) == FunctionKind::MClosure;
        types.pointee(pointer).is_some_and(is_pair)
    }

    /// The call that introduces a scanner, if `expr` is the address of one.
    fn pass(&mut self, expr: &Expr) -> Option<Expr> {
        let unit = &*self.unit;
        let names = match *expr.addressed().filter(|_| self.is_pair(expr.ty))? {
            ExprKind::Nested(it) => [unit[unit[it].parent()?].name.clone(), unit[it].name.clone()],
            ExprKind::Global(it) => [String::new(), unit[it].name.clone()],
            _ => return None,
        };
        let position = if names[0].is_empty() {
            Position::NONE
        } else {
            expr.position
        };
        let mut arguments = vec![expr.clone()];
        arguments.extend(names.map(|name| self.string(&name)));
        arguments.extend(self.line(position));
        Some(self.hook(Hook::Pass, arguments))
    }

    /// A place, roughly as the source has it.
    fn spell(&self, place: &Expr) -> String {
        let unit = &*self.unit;
        match &place.kind {
            &ExprKind::Local(local) => unit[local].name.clone().unwrap_or_default(),
            &ExprKind::Global(global) => unit[global].name.clone(),
            ExprKind::Member { base, offset, .. } => {
                let mut fields = unit
                    .types
                    .as_record(base.ty)
                    .into_iter()
                    .flat_map(|it| &it.fields);
                let name = fields
                    .find(|it| it.offset == *offset)
                    .and_then(|it| it.name.as_deref());
                let name = name.unwrap_or_default();
                match &base.kind {
                    ExprKind::Deref(pointer)
                        if !matches!(pointer.kind, ExprKind::PointerAdd(..)) =>
                    {
                        format!("{}->{name}", self.spell(named_place(pointer)))
                    }
                    _ => format!("{}.{name}", self.spell(base)),
                }
            }
            ExprKind::Deref(pointer) => match &pointer.kind {
                ExprKind::PointerAdd(array, _) => format!("{}[…]", self.spell(named_place(array))),
                _ => format!("*{}", self.spell(named_place(pointer))),
            },
            _ => "a value".to_owned(),
        }
    }

    /// A file's whole path, since the program may run elsewhere, and a line's number.
    fn line(&mut self, position: Position) -> [Expr; 2] {
        let location = self.sources.location(position);
        let path = location.and_then(|it| std::path::absolute(it.file).ok());
        let number = ExprKind::Int(location.map_or(0, |it| it.line.into()));
        [
            self.string(&path.unwrap_or_default().to_string_lossy()),
            node(number, Type::INT),
        ]
    }

    fn string(&mut self, text: &str) -> Expr {
        let bytes = [text.as_bytes(), &[0]].concat();
        let size = bytes.len() as u64;
        let ty = self.unit.types.array_of(Type::CHAR, Length::Fixed(size));
        let id = GlobalId(self.unit.globals.len() as u32);
        let symbol = format!(".Lview.{}", id.0);
        self.unit.globals.push(Global {
            name: symbol.clone(),
            symbol,
            ty,
            position: Position::NONE,
            linkage: Linkage::Internal,
            definition: Definition::Data(Data {
                size,
                bytes,
                read_only: true,
                ..Data::default()
            }),
            align: 1,
            thread_local: false,
            register: None,
            attributes: Default::default(),
        });
        self.address(id)
    }

    fn address(&mut self, global: GlobalId) -> Expr {
        let ty = self.unit[global].ty;
        let place = Box::new(node(ExprKind::Global(global), ty));
        node(ExprKind::AddressOf(place), self.unit.types.pointer_to(ty))
    }

    fn hook(&mut self, hook: Hook, arguments: Vec<Expr>) -> Expr {
        let callee = self.address(self.hooks[hook as usize]);
        let call = Call {
            callee,
            arguments,
            variadic: false,
            chain: None,
        };
        node(ExprKind::Call(Box::new(call)), Type::VOID)
    }
}
