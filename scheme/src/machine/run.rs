//! The way into the evaluator, from the top level or from within a primitive.

use std::ptr;

use super::{Error, Failure, Machine, Registers, Result};
use crate::heap::{Handle, Value};

unsafe extern "C" {
    fn ms_run(registers: *mut std::ffi::c_void) -> Value;
}

impl Machine {
    /// Calls a procedure, from the top level or from within a primitive. It may collect, so that
    /// **every value not in a handle is stale afterwards**, the primitive's own arguments too.
    ///
    /// The call starts with no exception handlers. However it ends, the `after` thunks of the
    /// `dynamic-wind`s that it entered have run (except for `emergency-exit`). It never fails with
    /// a `Complaint` or a lack of heap: those arrive as `Uncaught` error objects.
    pub(crate) fn call(&mut self, procedure: Value, arguments: &[Value]) -> Result {
        let outer = self.registers();
        let words = (outer.frames, outer.bottom, outer.unwind, outer.machine);
        let wide = (outer.wide_slots, outer.wide_size);
        let (offset, stack_limit) = (outer.continuation_offset, outer.true_stack_limit);
        let (was_stale, invalidations) = (outer.capture_wanted, self.native.invalidations);
        let roots = [outer.continuation, outer.winds, outer.handlers].map(|root| self.root(root));
        let buffered = self.buffered_call().to_vec();
        let buffered: Vec<Handle> = buffered.into_iter().map(|root| self.root(root)).collect();

        self.registers_mut().depth += 1;
        self.registers_mut().capture_wanted = false;
        self.registers_mut().winds = Value::NIL;
        let outcome = if self.limit_stack() {
            (self.run(procedure, arguments)).map_err(|error| self.leave_winds(error))
        } else {
            let error = Error::new("no stack is left for a nested evaluation", &[]);
            let payload = self.payload(*error.0).expect("a complaint can be raised");
            Err(self.uncaught(payload))
        };

        self.buffer_call(&[&buffered.iter().map(Handle::get).collect::<Vec<_>>()]);
        let outer = self.registers_mut();
        (outer.frames, outer.bottom, outer.unwind, outer.machine) = words;
        (outer.wide_slots, outer.wide_size) = wide;
        [outer.continuation, outer.winds, outer.handlers] = roots.map(|root| root.get());
        outer.continuation_offset = offset;
        outer.depth -= 1;
        self.skips_winds &= self.registers().depth > 0;
        self.registers_mut().true_stack_limit = stack_limit;
        self.restore_stack_limit();
        if was_stale || self.native.invalidations != invalidations {
            self.request_capture();
        }
        outcome
    }

    fn run(&mut self, procedure: Value, arguments: &[Value]) -> Result {
        self.buffer_call(&[&[procedure], arguments]);
        let registers: *mut Registers = self.file.registers.as_ptr();
        // SAFETY: the registers hold a call. C reaches the machine only through this pointer, which
        // is not used again once `ms_run` has returned, and no `goto` of its crosses a Rust frame.
        let result = unsafe {
            let outer_frames = (*registers).frames;
            (*registers).continuation = Value::NIL;
            (*registers).handlers = Value::NIL;
            (*registers).caller = ptr::null();
            (*registers).machine = self;
            let result = ms_run(registers.cast());
            (*registers).frames = outer_frames;
            (*registers).result = Value::FALSE;
            result
        };
        self.pending.take().map_or(Ok(result), Err)
    }

    /// Runs the `after` thunks that a failed run has left. If one fails too, an error that is not
    /// the first is dropped; anything else takes the place of `error`.
    fn leave_winds(&mut self, mut error: Error) -> Error {
        while !self.registers().winds.is_nil() && !self.skips_winds {
            let finish = self.primitive("values").unwrap_or(Value::FALSE);
            let arguments = [Value::NIL, finish, Value::FALSE];
            if let Err(later) = self.run(self.registers().rewind, &arguments) {
                let is_error = |error: &Error| matches!(*error.0, Failure::Uncaught(_));
                if !is_error(&error) || !is_error(&later) {
                    error = later;
                }
            }
        }
        error
    }

    /// Has the evaluator capture its frames when the running primitive returns. It looks for that
    /// where it looks for a collection, so as not to slow the return of every other.
    pub(crate) fn request_capture(&mut self) {
        if self.registers().depth > 0 {
            self.registers_mut().capture_wanted = true;
            self.heap.request(mclosure_gc::Kind::Minor);
        }
    }
}
