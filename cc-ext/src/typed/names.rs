//! What each scope declares. Only a debugger needs to know, so the lists are empty without `-g`.

use super::{GlobalId, LocalId};
use crate::diagnostics::Position;
use crate::types::Type;

/// One thing that a scope declares.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Declared {
    Local(LocalId),
    Global(GlobalId),
    /// A typedef name, a tag, or an enumeration without one.
    Type(Type, Position),
}

/// What surrounds the statements that the source gives a function.
#[derive(Debug, Default)]
pub(crate) struct Head {
    /// The parameters as they are declared, which is not always as they arrive.
    pub parameters: Vec<LocalId>,
    /// How many statements at the start of the body only prepare them.
    pub statements: usize,
    /// What a nested function sees of the functions around it, unless there was too much to list.
    pub surroundings: Option<Vec<Declared>>,
}
