//! Arithmetic on `F32` and `F64`. An `F128` is only ever moved.

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::encode_floating_point_immediate;

use super::{SCRATCH, Selector, a64, sized};
use crate::codegen::Floats;
use crate::ir::{BinaryOp, UnaryOp, Value};

impl Floats for Selector<'_, '_> {
    fn float_constant(&mut self, result: Value, bits: i64) {
        let wide = self.is_wide(result);
        let value = if wide {
            f64::from_bits(bits as u64)
        } else {
            f32::from_bits(bits as u32).into()
        };
        let single = value as f32;
        let short = f64::from(single) == value && encode_floating_point_immediate(single).is_some();
        self.on_registers(result, [], move |e, d, []| {
            if bits == 0 {
                a64!(e; movi V(d).D2, 0);
            } else if short {
                sized!(e, wide; fmov F(d), single);
            } else {
                e.load_constant(wide, SCRATCH, bits);
                sized!(e, wide; fmov F(d), R(SCRATCH));
            }
        });
    }

    fn float_unary(&mut self, op: UnaryOp, result: Value, value: Value) {
        let (wide, from_wide) = (self.is_wide(result), self.is_wide(value));
        let to_float = self.ty(result).is_float();
        self.on_registers(result, [value], move |e, d, [a]| match (op, from_wide) {
            (UnaryOp::Neg, _) => sized!(e, wide; fneg F(d), F(a)),
            (UnaryOp::Abs, _) => sized!(e, wide; fabs F(d), F(a)),
            (UnaryOp::Sqrt, _) => sized!(e, wide; fsqrt F(d), F(a)),
            (UnaryOp::FromSigned, true) => sized!(e, wide; scvtf F(d), X(a)),
            (UnaryOp::FromSigned, false) => sized!(e, wide; scvtf F(d), W(a)),
            (UnaryOp::FromUnsigned, true) => sized!(e, wide; ucvtf F(d), X(a)),
            (UnaryOp::FromUnsigned, false) => sized!(e, wide; ucvtf F(d), W(a)),
            (UnaryOp::ToSigned, true) => sized!(e, wide; fcvtzs R(d), D(a)),
            (UnaryOp::ToSigned, false) => sized!(e, wide; fcvtzs R(d), S(a)),
            (UnaryOp::ToUnsigned, true) => sized!(e, wide; fcvtzu R(d), D(a)),
            (UnaryOp::ToUnsigned, false) => sized!(e, wide; fcvtzu R(d), S(a)),
            (UnaryOp::ConvertFloat, _) if wide == from_wide => sized!(e, wide; fmov F(d), F(a)),
            (UnaryOp::ConvertFloat, true) => a64!(e; fcvt S(d), D(a)),
            (UnaryOp::ConvertFloat, false) => a64!(e; fcvt D(d), S(a)),
            (UnaryOp::Bitcast, _) if to_float => sized!(e, wide; fmov F(d), R(a)),
            (UnaryOp::Bitcast, _) => sized!(e, wide; fmov R(d), F(a)),
            _ => unreachable!("{op:?} is not legal on floats"),
        });
    }

    fn float_binary(&mut self, op: BinaryOp, result: Value, left: Value, right: Value) {
        let wide = self.is_wide(result);
        self.on_registers(result, [left, right], move |e, d, [a, b]| match op {
            BinaryOp::Add => sized!(e, wide; fadd F(d), F(a), F(b)),
            BinaryOp::Sub => sized!(e, wide; fsub F(d), F(a), F(b)),
            BinaryOp::Mul => sized!(e, wide; fmul F(d), F(a), F(b)),
            _ => sized!(e, wide; fdiv F(d), F(a), F(b)),
        });
    }
}
