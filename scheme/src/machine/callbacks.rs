// What the evaluator calls. A function that fails leaves its error pending in the machine.
// `machine/boundary.rs` and `build/boundary.rs` both include this file, with a `callbacks!` of their
// own, so nothing else may stand in it.

callbacks! {
    /// Makes room in the nursery, unless that takes a collection.
    fn ms_reserve(vm, bytes: usize) -> bool {
        vm.heap.collector().reserve(bytes)
    }

    /// Allocates without collecting.
    fn ms_allocate(vm, bytes: usize) -> *mut c_void {
        vm.heap.collector().allocate(bytes).cast()
    }

    fn ms_allocate_old(vm, bytes: usize) -> *mut c_void {
        vm.heap.collector().allocate_old(bytes).cast()
    }

    fn ms_remember(vm, slot: *mut Word) {
        // SAFETY: the slot is in an object.
        unsafe { vm.heap.collector().remember(slot) }
    }

    fn ms_begin_collection(vm) {
        let least = vm.outside.least_collection(vm.heap.limit());
        // SAFETY: C begins a collection only between objects, and forwards the frames itself.
        vm.collection = unsafe { vm.heap.begin_collection(least) };
        vm.forward_registers();
    }

    fn ms_forward(vm, reference: Value) -> Value {
        // SAFETY: a collection has begun, and the value is from a live slot.
        unsafe { Value::from_bits(vm.heap.collector().forward(reference.bits())) }
    }

    /// Makes an error pending, unless the heap has room.
    fn ms_finish_collection(vm, frames: usize) -> bool {
        vm.heap.collector().count_frames(frames as u64);
        // SAFETY: the registers, the handles and the frames are all the roots.
        let has_room = unsafe { vm.heap.finish_collection() };
        vm.ports.release_unreachable();
        vm.recent_ports = super::NO_PORTS;
        let has_room = !vm.outside.is_exhausted(vm.heap.limit()) && has_room;
        if vm.debugging.is_sampling {
            vm.interrupter().ask_for_sample();
        }
        if !has_room && vm.forget_for_room() {
            vm.heap.collector().request(Kind::Major);
            return true;
        } else if !has_room {
            vm.report_exhaustion();
        } else if vm.collection == Kind::Major {
            vm.exhaustions = 0;
        }
        has_room
    }

    fn ms_count_captures(vm) {
        vm.count_captures();
    }

    /// Does in full what the instruction at a site does: the result, or `FAILED`.
    fn ms_perform(vm, site: &Site, slots: *const Value) -> Value {
        // SAFETY: C passes the running frame and its site.
        unsafe { site.perform(vm, slots) }.unwrap_or_else(|error| vm.fail(error))
    }

    /// Whether the pending error had an errand, which has now been run in its place. That is how a
    /// leaf has Scheme code run: by now its caller's frame has joined the chain.
    fn ms_ran_errand(vm) -> bool {
        let call = match vm.pending.as_mut().map(|error| &mut *error.0) {
            Some(Failure::Complaint(complaint)) => complaint.errand.take(),
            _ => None,
        };
        call.and_then(|call| call.get().list_to_vec()).is_some_and(|call| {
            vm.pending = None;
            vm.call(call[0], &call[1..]).map_err(|error| vm.fail(error)).is_ok()
        })
    }

    /// Whether the pending error is one that a collection may cure. If so it is withdrawn.
    fn ms_lacked_room(vm) -> bool {
        let is_exhaustion = |error: &mut Error| matches!(*error.0, Failure::HeapExhausted);
        let lacked = vm.pending.take_if(is_exhaustion).is_some();
        if lacked {
            vm.forget_for_room();
            vm.heap.collector().request(Kind::Major);
        }
        lacked
    }

    /// This and the next two make an error pending.
    fn ms_refuse_call(vm) {
        vm.fail(vm.refusal());
    }

    fn ms_refuse_exit(vm) {
        vm.fail(Error::new("its frames have been abandoned", &[]).with_who("continuation"));
    }

    fn ms_note_overflow(vm) {
        vm.note_overflow();
    }

    fn ms_refuse_frame(vm) {
        vm.fail(Error::new("the stack is too small for a procedure with so many variables", &[]));
    }

    /// This and the next three make an error pending, unless they return true.
    fn ms_switch_run(vm, continuation: Value, result: Value) -> bool {
        vm.switch_run(continuation, result).map_err(|error| vm.fail(error)).is_ok()
    }

    fn ms_allow_depth(vm, weight_before: usize) -> bool {
        vm.allow_depth(weight_before).map_err(|error| vm.fail(error)).is_ok()
    }

    fn ms_postpone_interrupt(vm) -> bool {
        vm.take_sample();
        vm.postpone_interrupt().map_err(|error| vm.fail(error)).is_ok()
    }

    fn ms_poll(vm) -> bool {
        vm.poll().map_err(|error| vm.fail(error)).is_ok()
    }

    /// Walks the frames for the profiler, if it has asked.
    fn ms_take_sample(vm) {
        vm.take_sample();
    }

    /// Turns the pending error into a buffered call of Scheme's `raise`, unless it ends the run.
    fn ms_prepare_raise(vm) -> bool {
        let raises = vm.prepare_raise();
        vm.registers_mut().caller = ptr::null();
        raises
    }

    /// The body of a clause, at its first call.
    fn ms_assemble(vm, code: Value) -> *const Instruction {
        vm.compilers.prepare(vm, Code::of(code))
    }

    fn ms_compile_procedure(vm, clause: *const Clause) -> *const Instruction {
        // SAFETY: the clause of a running procedure owns its `Code`.
        vm.compilers.procedure_is_hot(vm, unsafe { &*(*clause).owner.cast() })
    }

    fn ms_interpreted_body(_vm, clause: &Clause) -> *const Instruction {
        // SAFETY: as above.
        let instructions = unsafe { &*clause.owner.cast::<Code>() }.instructions();
        if instructions.is_empty() { clause.body } else { instructions.as_ptr() }
    }

    fn ms_compile_loop(vm, site: &Site, head: *const Instruction) {
        vm.compilers.loop_is_hot(vm, site.code(), head);
    }

    fn ms_compile_resumption(vm, site: &Site) {
        vm.compilers.resumption_is_hot(vm, site);
    }

    /// Decides whether a receiver of `call/cc` gets exits. `code` is that of continuations.
    fn ms_judge_receiver(vm, receiver: &Clause, code: &Value) {
        // SAFETY: the clause of a live procedure owns its `Code`.
        let receiver = unsafe { &*receiver.owner.cast() };
        vm.compilers.receiver_is_hot(vm, receiver, Code::of(*code));
    }

    fn ms_note_exit(vm, map: *const FrameMap) {
        // SAFETY: native code has passed the map of its exit.
        unsafe { vm.compilers.native_code_exits(vm, map) }
    }

    /// The rest are for `--trace-walk` and `--walk-view`.
    fn ms_trace_collection(vm, newest: Closure) {
        vm.trace_start(newest);
    }

    fn ms_trace_capture(vm, newest: Closure, overflow: bool) {
        let cause = if overflow { "the stack is full" } else { "a continuation is wanted" };
        vm.trace_capture(newest, cause);
    }

    fn ms_trace_end_of_capture(vm) {
        vm.trace_end_of_capture();
    }

    fn ms_trace_frame(vm, closure: Closure, site: &Site) {
        vm.trace_frame(closure, site);
    }

    /// In place of `ms_forward`.
    fn ms_trace_move(vm, site: &Site, slot: usize, reference: Value) -> Value {
        // SAFETY: a collection has begun, and the value is from a live slot.
        unsafe { vm.trace_move(site, slot, reference) }
    }

    fn ms_trace_copy(vm, site: &Site, slots: *const Value, copy: *const Word) {
        // SAFETY: C passes a frame and its site.
        unsafe { vm.trace_copy(site, slots, copy) }
    }
}
