//! What each operation means, in Rust's arithmetic. A value is its bits, zero-extended.

use mclosure_jit::ir::{BinaryOp, Condition, Op, Overflow, Type, UnaryOp};

/// Keeps the low `bytes` of a value, and extends them to 64 bits.
pub fn extend(bits: u64, bytes: u32, signed: bool) -> u64 {
    let unused = 64 - 8 * bytes;
    match signed {
        true => ((bits << unused) as i64 >> unused) as u64,
        false => bits << unused >> unused,
    }
}

fn to_float(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Which NaN an operation makes differs between machines.
fn from_float(ty: Type, value: f64) -> Option<u64> {
    let bits = match ty {
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    (!value.is_nan()).then_some(bits)
}

fn to_integer(ty: Type, bits: u64, signed: bool) -> i128 {
    match signed {
        true => (extend(bits, ty.bytes(), true) as i64).into(),
        false => bits.into(),
    }
}

fn fits(ty: Type, value: i128, signed: bool) -> bool {
    to_integer(ty, extend(value as u64, ty.bytes(), false), signed) == value
}

/// The result, of type `ty`, where the first argument's type is `from`; none if it is unspecified.
pub fn evaluate(op: &Op, ty: Type, from: Type, args: &[u64]) -> Option<u64> {
    let bits = match *op {
        Op::Unary(op) => unary(op, ty, from, args[0])?,
        Op::Binary(op) if ty.is_float() => {
            let (left, right) = (to_float(ty, args[0]), to_float(ty, args[1]));
            // A double is wide enough that rounding twice gives the right single.
            from_float(
                ty,
                match op {
                    BinaryOp::Add => left + right,
                    BinaryOp::Sub => left - right,
                    BinaryOp::Mul => left * right,
                    _ => left / right,
                },
            )?
        }
        Op::Binary(op) => binary(op, ty, args[0], args[1])?,
        Op::Compare(condition) => compare(condition, from, args[0], args[1]).into(),
        Op::Overflows(kind) => {
            let signed = matches!(kind, Overflow::Add | Overflow::Sub | Overflow::Mul);
            let (left, right) = (
                to_integer(from, args[0], signed),
                to_integer(from, args[1], signed),
            );
            let exact = match kind {
                Overflow::Add | Overflow::UnsignedAdd => left + right,
                Overflow::Sub | Overflow::UnsignedSub => left - right,
                Overflow::Mul | Overflow::UnsignedMul => left.saturating_mul(right),
            };
            (!fits(from, exact, signed)).into()
        }
        Op::Select => args[if args[0] != 0 { 1 } else { 2 }],
        _ => unreachable!("{op:?} is not pure"),
    };
    Some(extend(bits, ty.bytes(), false))
}

fn unary(op: UnaryOp, ty: Type, from: Type, bits: u64) -> Option<u64> {
    let (width, float) = (ty.bytes() * 8, to_float(from, bits));
    Some(match op {
        UnaryOp::Neg if ty.is_float() => bits ^ 1 << (width - 1),
        UnaryOp::Neg => bits.wrapping_neg(),
        UnaryOp::Not => !bits,
        UnaryOp::LeadingZeros => (width - 1 - bits.checked_ilog2()?).into(),
        UnaryOp::TrailingZeros => std::num::NonZero::new(bits)?.trailing_zeros().into(),
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::SwapBytes => bits.swap_bytes() >> (64 - width),
        UnaryOp::Abs => bits & !(1 << (width - 1)),
        UnaryOp::Sqrt => from_float(ty, float.sqrt())?,
        UnaryOp::SignExtend(bytes) => extend(bits, bytes.into(), true),
        UnaryOp::ZeroExtend(bytes) => extend(bits, bytes.into(), false),
        UnaryOp::Truncate | UnaryOp::Bitcast => bits,
        UnaryOp::FromSigned | UnaryOp::FromUnsigned => {
            match to_integer(from, bits, op == UnaryOp::FromSigned) {
                value if ty == Type::F32 => (value as f32).to_bits().into(),
                value => (value as f64).to_bits(),
            }
        }
        UnaryOp::ToSigned | UnaryOp::ToUnsigned => {
            let in_range = !float.is_nan() && fits(ty, float as i128, op == UnaryOp::ToSigned);
            in_range.then_some(float as i128 as u64)?
        }
        UnaryOp::ConvertFloat => from_float(ty, float)?,
        _ => panic!("{op:?} has no model here"),
    })
}

fn binary(op: BinaryOp, ty: Type, left: u64, right: u64) -> Option<u64> {
    let (signed_left, signed_right) = (to_integer(ty, left, true), to_integer(ty, right, true));
    let (width, count) = (ty.bytes() * 8, right as u32 % (ty.bytes() * 8));
    let quotient = signed_left
        .checked_div(signed_right)
        .filter(|&q| fits(ty, q, true));
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div => quotient? as u64,
        BinaryOp::Rem => (signed_left - quotient? * signed_right) as u64,
        BinaryOp::UnsignedDiv => left.checked_div(right)?,
        BinaryOp::UnsignedRem => left.checked_rem(right)?,
        BinaryOp::MulHigh => ((signed_left * signed_right) >> 64) as u64,
        BinaryOp::UnsignedMulHigh => ((u128::from(left) * u128::from(right)) >> 64) as u64,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << count,
        BinaryOp::ShiftRight => (signed_left >> count) as u64,
        BinaryOp::UnsignedShiftRight => left >> count,
        BinaryOp::RotateLeft => left << count | left >> ((width - count) % width),
        _ => panic!("{op:?} has no model here"),
    })
}

fn compare(condition: Condition, ty: Type, left: u64, right: u64) -> bool {
    use Condition::*;
    let signed = !matches!(condition, Below | BelowEqual | Above | AboveEqual);
    let order = match ty.is_float() {
        true => to_float(ty, left).partial_cmp(&to_float(ty, right)),
        false => Some(to_integer(ty, left, signed).cmp(&to_integer(ty, right, signed))),
    };
    order.map_or(condition == NotEqual, |order| match condition {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less | Below => order.is_lt(),
        LessEqual | BelowEqual => order.is_le(),
        Greater | Above => order.is_gt(),
        GreaterEqual | AboveEqual => order.is_ge(),
        _ => panic!("{condition:?} has no model here"),
    })
}
