//! Takes values out of registers, for a function that control can come back into from the side.

use rustc_hash::FxHashMap;

use super::{Access, Args, Block, Function, Location, Node, Op, Value};

/// A value's slot, and how it is reached.
type Homes = FxHashMap<Value, (Value, Access)>;

impl Function {
    /// Gives each of `values` a slot, stores it there where it is defined, and loads it wherever
    /// `blocks` use it. Unless the accesses are `volatile`, the optimiser may undo this.
    #[doc(hidden)]
    pub fn spill(&mut self, values: &[Value], blocks: &[Block], volatile: bool) {
        let mut homes = Homes::default();
        for &value in values {
            let ty = self.type_of(value);
            let access = Access {
                volatile,
                ..Access::of(ty)
            };
            homes
                .entry(value)
                .or_insert_with(|| (self.add_slot(ty.bytes(), ty.bytes()), access));
        }
        for &block in blocks {
            self.spill_in(block, &homes);
        }
    }

    fn spill_in(&mut self, block: Block, homes: &Homes) {
        let mut data = self.blocks[block].clone();
        let mut body = Vec::new();
        for &value in data.params.iter().chain(&data.body) {
            let location = self.nodes[value].location;
            if self.nodes[value].op != Op::Param {
                let mut args = self.nodes[value].args.clone();
                for arg in &mut args {
                    body.extend(self.reload(arg, homes, location));
                }
                self.nodes[value].args = args;
                body.push(value);
            }
            if let Some(&(slot, access)) = homes.get(&value) {
                body.push(self.nodes.push(Node {
                    op: Op::Store(access),
                    ty: None,
                    args: Args::from_slice(&[slot, value]),
                    location,
                }));
            }
        }
        for value in data.terminator.uses_mut() {
            body.extend(self.reload(value, homes, data.location));
        }
        data.body = body;
        self.blocks[block] = data;
    }

    /// Replaces a use of a value that has a slot by a new load, and returns that.
    fn reload(&mut self, value: &mut Value, homes: &Homes, location: Location) -> Option<Value> {
        let &(slot, access) = homes.get(value)?;
        *value = self.nodes.push(Node {
            op: Op::Load(access),
            ty: self.nodes[*value].ty,
            args: Args::from_slice(&[slot]),
            location,
        });
        Some(*value)
    }
}
