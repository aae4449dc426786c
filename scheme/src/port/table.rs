//! The table of every port that is still reachable.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use super::{InputPort, OutputPort, PortError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PortId(pub(crate) usize);

impl PortId {
    pub(crate) const STANDARD_INPUT: Self = Self(0);
    pub(crate) const STANDARD_OUTPUT: Self = Self(1);
    pub(crate) const STANDARD_ERROR: Self = Self(2);
}

pub(crate) enum Port {
    Input(InputPort),
    Output(OutputPort),
}

impl Port {
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        match self {
            Self::Input(port) => port.is_open(),
            Self::Output(port) => port.is_open(),
        }
    }
}

/// A claim on a place in the table. When it is dropped, the port counts as unreachable.
pub(crate) struct Lease {
    id: PortId,
    unreachable: Rc<RefCell<Vec<PortId>>>,
}

impl Lease {
    #[inline]
    pub(crate) fn id(&self) -> PortId {
        self.id
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.unreachable.borrow_mut().push(self.id);
    }
}

/// An output port's name, and why what was written to it is lost.
pub(crate) type LostOutput = (Cow<'static, str>, PortError);

pub(crate) struct Ports {
    slots: Vec<Option<Port>>,
    free: Vec<PortId>,
    unreachable: Rc<RefCell<Vec<PortId>>>,
    /// The first failure that had no caller to be reported to. `flush_all` returns it.
    lost: Option<LostOutput>,
}

impl Default for Ports {
    fn default() -> Self {
        let console = [
            Port::Input(InputPort::standard_input()),
            Port::Output(OutputPort::standard_output()),
            Port::Output(OutputPort::standard_error()),
        ];
        Self {
            slots: console.map(Some).into(),
            free: Vec::new(),
            unreachable: Rc::default(),
            lost: None,
        }
    }
}

impl Ports {
    pub(crate) fn add(&mut self, port: Port) -> PortId {
        self.release_unreachable();
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            PortId(self.slots.len() - 1)
        });
        self.slots[id.0] = Some(port);
        id
    }

    pub(crate) fn lease(&self, id: PortId) -> Lease {
        Lease {
            id,
            unreachable: self.unreachable.clone(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: PortId) -> &Port {
        self.slots[id.0]
            .as_ref()
            .expect("a reachable port is in the table")
    }

    /// The port, for use. Standard output is flushed before standard error is written or standard
    /// input is waited for, so that prompts appear and the streams interleave in the program's order.
    #[inline]
    pub(crate) fn get_mut(&mut self, id: PortId) -> &mut Port {
        if id == PortId::STANDARD_ERROR || id == PortId::STANDARD_INPUT {
            self.flush_standard_output_before(id);
        }
        self.slots[id.0]
            .as_mut()
            .expect("a reachable port is in the table")
    }

    /// The port, for what neither waits nor reaches a descriptor.
    #[inline]
    pub(crate) fn buffer_of(&mut self, id: PortId) -> Option<&mut Port> {
        self.slots.get_mut(id.0)?.as_mut()
    }

    /// The port, which the caller knows to be an input port.
    #[inline]
    pub(crate) fn input(&mut self, id: PortId) -> &mut InputPort {
        match self.get_mut(id) {
            Port::Input(port) => port,
            Port::Output(_) => unreachable!("the direction has been checked"),
        }
    }

    /// The port, which the caller knows to be an output port.
    #[inline]
    pub(crate) fn output(&mut self, id: PortId) -> &mut OutputPort {
        match self.get_mut(id) {
            Port::Output(port) => port,
            Port::Input(_) => unreachable!("the direction has been checked"),
        }
    }

    pub(crate) fn standard_output(&mut self) -> &mut OutputPort {
        self.output(PortId::STANDARD_OUTPUT)
    }

    #[inline(never)]
    fn flush_standard_output_before(&mut self, id: PortId) {
        if !matches!(self.get(id), Port::Input(input) if !input.buffered().trim_ascii_start().is_empty())
        {
            self.standard_output().flush_quietly();
        }
    }

    fn flush_unattended(&mut self, id: PortId) {
        if let Some(Port::Output(port)) = &mut self.slots[id.0]
            && let Err(error) = port.flush()
        {
            self.lost.get_or_insert_with(|| (port.name.clone(), error));
        }
    }

    /// Flushes, closes and forgets the ports whose leases have been dropped.
    pub(crate) fn release_unreachable(&mut self) {
        if self.unreachable.borrow().is_empty() {
            return;
        }
        for id in self.unreachable.take() {
            self.flush_unattended(id);
            self.slots[id.0] = None;
            self.free.push(id);
        }
    }

    /// Flushes every port, and returns the first failure that has not been reported yet.
    pub(crate) fn flush_all(&mut self) -> Result<(), LostOutput> {
        (0..self.slots.len()).for_each(|index| self.flush_unattended(PortId(index)));
        self.lost.take().map_or(Ok(()), Err)
    }
}
