/* The calls with COUNT arguments. calls.c includes this file once for each count.
 *
 * A call that is not a tail call is a machine frame that holds the callee's slots and the caller's
 * closure. Both end with their block, before the tail call of the next handler. */

/* Calls the procedure in a global variable or a constant. */
HANDLER(COUNTED(op_call)) {
  value result;
  {
    value frame[FRAME_SLOTS];
    void *scan mclosure(visitor visit) {
      visit(pc->site, slots);
      return older;
    }
    value callee = *pc->place;
    pass_arguments(frame, callee, slots, pc, COUNT);
    const instruction *entry = entry_point(vm, pc, callee, frame, COUNT);
    result = entry->run(vm, entry, frame, scan);
  }
  slots[pc->packed[0]] = result;
  NEXT();
}

/* Calls the procedure in a slot. */
HANDLER(COUNTED(op_call_slot)) {
  value result;
  {
    value frame[FRAME_SLOTS];
    void *scan mclosure(visitor visit) {
      visit(pc->site, slots);
      return older;
    }
    value callee = slots[pc->number];
    note_callee(pc->site, callee);
    pass_arguments(frame, callee, slots, pc, COUNT);
    const instruction *entry = entry_point(vm, pc, callee, frame, COUNT);
    result = entry->run(vm, entry, frame, scan);
  }
  slots[pc->packed[0]] = result;
  NEXT();
}

HANDLER(COUNTED(op_tail_call)) {
  value callee = *pc->place;
  pass_arguments(slots, callee, slots, pc, COUNT);
  GO_TO(entry_point(vm, pc, callee, slots, COUNT));
}

HANDLER(COUNTED(op_tail_call_slot)) {
  value callee = slots[pc->number];
  note_callee(pc->site, callee);
  pass_arguments(slots, callee, slots, pc, COUNT);
  GO_TO(entry_point(vm, pc, callee, slots, COUNT));
}

#undef COUNT
