//! Builtins about control flow and the stack, and hints to the optimiser.

use mclosure_jit::Target;

use super::Invocation;
use crate::check::nodes::is_constant;
use crate::check::{Checked, Checker};
use crate::typed::{Builtin, Expr, ExprKind, has_side_effects};
use crate::types::{FunctionKind, Type};

/// The alignment of what `alloca` returns.
pub(super) const ALLOCA_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy)]
pub(super) enum Control {
    /// Has no arguments and no value.
    Effect(Builtin),
    ThreadPointer,
    Alloca,
    AlignedAlloca,
    Expect,
    ExpectWithProbability,
    /// Gives its first argument, a pointer, and has up to this many more.
    SamePointer(usize),
    Prefetch,
    ClearCache,
    Frame(fn(u32) -> Builtin),
    SetJump,
    LongJump,
    CallWithStaticChain,
}

pub(super) fn recognize(name: &str) -> Option<Control> {
    Some(match name {
        "trap" => Control::Effect(Builtin::Trap),
        "unreachable" => Control::Effect(Builtin::Unreachable),
        "unwind_init" => Control::Effect(Builtin::SaveRegisters),
        "thread_pointer" => Control::ThreadPointer,
        "alloca" => Control::Alloca,
        "alloca_with_align" => Control::AlignedAlloca,
        "expect" => Control::Expect,
        "expect_with_probability" => Control::ExpectWithProbability,
        "assume_aligned" => Control::SamePointer(2),
        "extract_return_addr" | "frob_return_addr" => Control::SamePointer(0),
        "prefetch" => Control::Prefetch,
        "__clear_cache" => Control::ClearCache,
        "frame_address" => Control::Frame(Builtin::FrameAddress),
        "return_address" => Control::Frame(Builtin::ReturnAddress),
        "setjmp" => Control::SetJump,
        "longjmp" => Control::LongJump,
        "call_with_static_chain" => Control::CallWithStaticChain,
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn control_builtin(
        &mut self,
        builtin: Control,
        call: Invocation<'a>,
    ) -> Checked<Expr> {
        let (pointer, any_pointer) = (self.void_pointer, self.any_pointer());
        Ok(match builtin {
            Control::Effect(builtin) => {
                let [] = self.written(call)?;
                self.builtin_node(builtin, Vec::new(), Type::VOID)
            }
            Control::ThreadPointer => {
                let [] = self.written(call)?;
                self.builtin_node(Builtin::ThreadPointer, Vec::new(), pointer)
            }
            Control::Alloca => {
                let size = self.operands_as(call, [Type::ULONG])?;
                self.builtin_node(
                    Builtin::Alloca {
                        align: ALLOCA_ALIGNMENT,
                    },
                    size.into(),
                    pointer,
                )
            }
            Control::AlignedAlloca => {
                let [size, bits] = self.operands_as(call, [Type::ULONG, Type::UINT])?;
                let bits = self.constant_operand(call, 1, &bits)? as u64;
                if !bits.is_power_of_two() {
                    return self.fail("the alignment, in bits, must be a power of 2");
                }
                self.builtin_node(
                    Builtin::Alloca {
                        align: (bits / 8).max(ALLOCA_ALIGNMENT),
                    },
                    vec![size],
                    pointer,
                )
            }
            Control::Expect => {
                let [value, expected] = self.operands_as(call, [Type::LONG; 2])?;
                self.expect(value, expected)
            }
            Control::ExpectWithProbability => {
                let [value, expected, _] =
                    self.operands_as(call, [Type::LONG, Type::LONG, Type::DOUBLE])?;
                self.expect(value, expected)
            }
            Control::SamePointer(most) => self.pointer_with_hints(call, most)?,
            Control::Prefetch => {
                let address = self.pointer_with_hints(call, 2)?;
                self.cast_scalar(address, Type::VOID)
            }
            Control::ClearCache => {
                let range = self.operands_as(call, [any_pointer; 2])?;
                match self.options.target {
                    Target::X86_64 => self.builtin_node(Builtin::Barrier, range.into(), Type::VOID),
                    Target::Aarch64 => self.call_runtime("__clear_cache", range.into(), Type::VOID),
                }
            }
            Control::Frame(at_depth) => {
                let [depth] = self.operands_as(call, [Type::UINT])?;
                let depth = self.constant_operand(call, 0, &depth)?;
                if depth > u16::MAX.into() {
                    return self.fail(format!("the argument of '{}' is too large", call.name));
                }
                self.builtin_node(at_depth(depth as u32), Vec::new(), pointer)
            }
            Control::SetJump => {
                let buffer = self.operands_as(call, [any_pointer])?;
                self.builtin_node(Builtin::SetJump, buffer.into(), Type::INT)
            }
            Control::LongJump => {
                let [buffer, value] = self.operands_as(call, [any_pointer, Type::INT])?;
                if value.as_int() != Some(1) {
                    return self.fail("argument 2 of '__builtin_longjmp' must be 1");
                }
                self.builtin_node(Builtin::LongJump, vec![buffer], Type::VOID)
            }
            Control::CallWithStaticChain => self.call_with_static_chain(call)?,
        })
    }

    fn expect(&mut self, value: Expr, expected: Expr) -> Expr {
        match expected.as_int() {
            _ if has_side_effects(&expected) => self.comma(expected, value),
            Some(expected) if !is_constant(&value) => self.builtin_node(
                Builtin::Expect {
                    likely: expected != 0,
                },
                vec![value],
                Type::LONG,
            ),
            _ => value,
        }
    }

    /// The first argument, after the side effects of the others.
    fn pointer_with_hints(&mut self, call: Invocation<'a>, most: usize) -> Checked<Expr> {
        let mut hints = self.values_of(call.arguments)?;
        if hints.is_empty() || hints.len() > 1 + most {
            return Err(self.wrong_count(call, hints.len().clamp(1, 1 + most)));
        }
        let any_pointer = self.any_pointer();
        let pointer = self.operand_as(call, 0, hints.remove(0), any_pointer)?;
        hints.retain(has_side_effects);
        Ok(self.after(hints, self.cast_scalar(pointer, self.void_pointer)))
    }

    fn call_with_static_chain(&mut self, invocation: Invocation<'a>) -> Checked<Expr> {
        let [mut result, chain] = self.operands(invocation)?;
        if !self.types.is_pointer(chain.ty) {
            return self.wrong_operand(invocation, 1, &chain, "a pointer");
        }
        let is_plain = |callee: &Expr| {
            callee.addressed_nested().is_none()
                && self
                    .types
                    .callee_signature(callee.ty)
                    .is_some_and(|it| it.kind == FunctionKind::Plain)
        };
        match &mut result.kind {
            ExprKind::Call(call) if is_plain(&call.callee) && call.chain.is_none() => {
                call.chain = Some(chain)
            }
            _ => {
                return self.fail(format!(
                    "argument 1 of '{}' must be a call of a function that has no chain of its own",
                    invocation.name
                ));
            }
        }
        Ok(result)
    }
}
