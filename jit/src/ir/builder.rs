//! Appending nodes to a function, one block at a time.

use std::sync::Arc;

use super::{
    Access, Args, BinaryOp, Block, Call, Condition, Edge, Function, Location, Node, Op, SymbolId,
    Terminator, Type, UnaryOp, Value,
};

/// A function under construction, and the block that is being filled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Builder {
    /// What has been built so far.
    pub function: Function,
    /// Where nodes are appended.
    pub block: Block,
    /// The source of the nodes that are appended.
    #[doc(hidden)]
    pub location: Location,
}

impl Builder {
    /// Starts at the function's entry.
    pub fn new(function: Function) -> Builder {
        Builder {
            block: function.entry(),
            location: function.location,
            function,
        }
    }

    /// Appends a node.
    #[doc(hidden)]
    pub fn push(&mut self, op: Op, ty: Option<Type>, args: &[Value]) -> Value {
        let value = self.function.nodes.push(Node {
            op,
            ty,
            args: Args::from_slice(args),
            location: self.location,
        });
        self.function.blocks[self.block].body.push(value);
        value
    }

    /// An integer constant, or a float given by its bits.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.function.constant(Op::Const(value), ty)
    }

    /// The address of a symbol.
    pub fn symbol(&mut self, symbol: SymbolId) -> Value {
        self.function.constant(Op::Symbol(symbol, 0), Type::I64)
    }

    /// An operation on one value, with a result of type `ty`.
    pub fn unary(&mut self, op: UnaryOp, ty: Type, value: Value) -> Value {
        self.push(Op::Unary(op), Some(ty), &[value])
    }

    /// An operation on two values.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.function.type_of(left);
        self.push(Op::Binary(op), Some(ty), &[left, right])
    }

    /// An operation on a value and a constant.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(self.function.type_of(left), right);
        self.binary(op, left, right)
    }

    /// An address plus a constant.
    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return address;
        }
        self.binary_with(BinaryOp::Add, address, bytes)
    }

    /// A comparison of two values.
    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.push(Op::Compare(condition), Some(Type::I32), &[left, right])
    }

    /// A comparison of a value with a constant.
    pub fn compare_with(&mut self, condition: Condition, left: Value, right: i64) -> Value {
        let right = self.int(self.function.type_of(left), right);
        self.compare(condition, left, right)
    }

    /// One of two integers.
    pub fn select(&mut self, condition: Value, if_nonzero: Value, if_zero: Value) -> Value {
        let ty = self.function.type_of(if_nonzero);
        self.push(Op::Select, Some(ty), &[condition, if_nonzero, if_zero])
    }

    /// A plain load of a whole value from `address + offset`.
    pub fn load(&mut self, ty: Type, address: Value, offset: i64) -> Value {
        let address = self.offset(address, offset);
        self.push(Op::Load(Access::of(ty)), Some(ty), &[address])
    }

    /// A plain store of a whole value to `address + offset`.
    pub fn store(&mut self, address: Value, offset: i64, value: Value) {
        let address = self.offset(address, offset);
        let access = Access::of(self.function.type_of(value));
        self.push(Op::Store(access), None, &[address, value]);
    }

    /// A call of `operands[0]` with the other operands. Pass its [`Signature`](super::Signature)
    /// as `call`.
    pub fn call(&mut self, call: impl Into<Call>, operands: &[Value]) -> Value {
        let call = call.into();
        let result = call.signature.result;
        self.push(Op::Call(Arc::new(call)), result, operands)
    }

    /// Ends the current block. Set [`Builder::block`] before appending more.
    #[doc(hidden)]
    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        block.terminator = terminator;
        block.location = self.location;
    }

    /// Ends the current block with a return.
    pub fn return_value(&mut self, value: Option<Value>) {
        self.terminate(Terminator::Return(value));
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge {
            args: Args::from_slice(args),
            ..target.into()
        }));
    }

    /// Ends the current block with a two-way branch.
    pub fn branch(&mut self, condition: Value, if_nonzero: Block, if_zero: Block) {
        let edges = [if_nonzero.into(), if_zero.into()];
        self.terminate(Terminator::Branch(condition, edges));
    }
}
