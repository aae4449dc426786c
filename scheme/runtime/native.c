/* The border between the interpreter and native code, which src/native/ generates.
 *
 * A native procedure takes its caller's closure, itself and four arguments in registers, and any
 * others from their places in vm->arguments. Its frame has a closure like any other. */

/* Native frames make M-closures, so they cannot join a chain of any other kind. */
#if defined mclosure || defined TRANSLATED
const bool ms_has_m_closures = false;
#else
const bool ms_has_m_closures = true;
#endif

/* The body of a native frame's closure. Each call that was inlined shows as a frame of its own. */
void *ms_show_native(visitor visit, native_frame *frame) {
  const frame_map *map = frame->map;
  /* After a tail call that was inlined, no level may be in the procedure that owns the code. */
  machine *vm = as_clause(map->host)->vm;
  if (vm->collecting) ms_forward(vm, map->host);
  for (const level *it = map->levels + map->count; --it != map->levels;)
    visit(it->at, frame->slots + it->base);
  visit(map->levels->at, frame->slots);
  return frame->older;
}

/* Into native code */

HANDLER(collect_and_enter_native) {
  value *arguments = vm->arguments;
  for (size_t i = 0; i < pc->b; i++) arguments[i] = slots[i];
  vm->argument_count = pc->b;
  if (!collect(vm, older)) DEFER_TO(raise_pending);
  vm->argument_count = 0;
  return pc->native(older, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}

/* The body of a procedure that has been compiled, and has pc->b slots of parameters. Native code
 * never collects for itself, so a collection that is due comes first. */
HANDLER(op_enter_native) {
  if (unlikely(vm->area.collection_wanted)) DEFER_TO(collect_and_enter_native);
  for (size_t i = REGISTER_SLOTS; i < pc->b; i++) vm->arguments[i] = slots[i];
  return pc->native(older, slots[0], slots[1], slots[2], slots[3], slots[4]);
}

HANDLER(compile_loop) {
  ms_compile_loop(vm, pc->site, pc);
  DEFER_TO(pc->run);
}

/* Native code for a loop is a handler: it takes over the running frame. It is not entered past the
 * stack limit, which its tail calls would not notice. */
HANDLER(op_loop_head) {
  if (pc->native_loop) {
    if (unlikely(vm->area.collection_wanted)) DEFER_TO(make_room);
    if (likely((word)slots >= vm->true_stack_limit)) DEFER_TO(pc->native_loop);
    NEXT();
  }
  ((clause *)as_clause(pc->site->code))->heat--;
  if (unlikely(--((instruction *)pc)->small < 0)) DEFER_TO(compile_loop);
  NEXT();
}

/* Out of native code. These frames are left behind by tail calls between the tiers, until the stack
 * limit clears them away. */

/* Stands in for the native code of a procedure that has none, or that has reached the limit. */
__attribute__((noinline)) value ms_call_interpreted(scanner older, value callee, value a1, value a2,
                                                    value a3, value a4) {
  const clause *first = first_clause(callee);
  machine *vm = first->vm;
  value slots[FRAME_SLOTS];
  slots[0] = callee, slots[1] = a1, slots[2] = a2, slots[3] = a3, slots[4] = a4;
  for (size_t i = REGISTER_SLOTS; i <= first->regular_count; i++) slots[i] = vm->arguments[i];
  if (likely(may_enter(vm, first, slots)))
    return first->body->run(vm, first->body, slots, older);
  vm->argument_count = 1 + first->regular_count;
  return enter_irregularly(vm, NULL, slots, older);
}

static __attribute__((noinline)) value call_with_continuation(scanner older, machine *vm,
                                                              value receiver, const value *code) {
  value callee __attribute__((gc_unscanned)) = receiver; /* A capture moves nothing. */
  if (takes_exit(vm, (clause *)first_clause(callee), code))
    JUMP call_with_exit(older, vm, callee, code);
  bool is_empty = older == vm->bottom && vm->exits == NIL;
  value k = make_continuation(vm, older, code);
  if (unlikely(vm->area.collection_wanted || (word)older < vm->stack_limit))
    return call_on_empty_stack(vm, callee, k);
  if (is_empty) JUMP first_clause(callee)->native(older, callee, k, 0, 0, 0);
  /* The captured frames are in no chain now. Emptying the stack can wait until the callee returns. */
  vm->wide_slots = NULL;
  vm->receiver = 0;
  vm->result = first_clause(callee)->native(vm->bottom, callee, k, 0, 0, 0);
  return unwind(vm);
}

/* The native code of call/cc, once it is hot. It makes no call, and so saves no register. */
value ms_call_cc(scanner older, value self, value receiver, value a2, value a3, value a4) {
  const clause *own = first_clause(self);
  machine *vm = own->vm;
  if (unlikely(!takes_one(receiver))) JUMP ms_call_interpreted(older, self, receiver, 0, 0, 0);
  if (first_clause(receiver)->exit_generation == vm->exit_generation)
    JUMP call_with_exit(older, vm, receiver, own->body->place);
  JUMP call_with_continuation(older, vm, receiver, own->body->place);
}

/* That of continuations. */
value ms_continue(scanner older, value self, value result, value a2, value a3, value a4) {
  const continuation *k = (continuation *)as_procedure(self);
  machine *vm = as_clause(k->code)->vm;
  if (unlikely(k->run != fixnum(vm->run) || k->winds != vm->winds || vm->interrupted))
    return ms_call_interpreted(older, self, result, 0, 0, 0);
  return return_to(vm, k, older, result);
}

static __attribute__((noinline)) value interpret_buffered_call(scanner older, machine *vm) {
  value slots[FRAME_SLOTS];
  return apply_arguments(vm, NULL, slots, older);
}

/* The same for a clause that leaves its arguments there, as a primitive does that takes many. */
static __attribute__((noinline)) value interpret_in_buffer(scanner older, machine *vm,
                                                           const clause *entered) {
  value slots[FRAME_SLOTS];
  if (unlikely(!may_enter(vm, entered, slots))) return apply_arguments(vm, NULL, slots, older);
  slots[0] = vm->arguments[0];
  vm->caller = NULL;
  return entered->body->run(vm, entered->body, slots, older);
}

/* Makes the call in vm->arguments, without an interpreter's frame if its clause has native code. */
static value make_buffered_call(scanner older, machine *vm) {
  value *arguments = vm->arguments;
  size_t count = vm->argument_count;
  const clause *entered = matching_clause(arguments[0], count - 1);
  if (unlikely(!entered || (word)older < vm->stack_limit)) JUMP interpret_buffered_call(older, vm);
  if (entered->native == ms_call_interpreted) {
    if (entered->is_buffered && !entered->has_rest) JUMP interpret_in_buffer(older, vm, entered);
    JUMP interpret_buffered_call(older, vm);
  }
  if (entered->has_rest) {
    if (unlikely(!has_room(vm, count * sizeof(pair)))) JUMP interpret_buffered_call(older, vm);
    gather_rest(vm, arguments, entered->least, count - 1, take_room);
  }
  vm->caller = NULL;
  if (!entered->is_buffered) vm->argument_count = 0;
  JUMP entered->native(older, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}

/* The native code of apply, whose arguments are all in vm->arguments. */
value ms_apply(scanner older, value self, value a1, value a2, value a3, value a4) {
  machine *vm = first_clause(self)->vm;
  if (unlikely(!spread_list(vm))) return interpret_buffered_call(older, vm);
  JUMP make_buffered_call(older, vm);
}

/* For the next four, the caller has buffered the callee and set the count. */

static __attribute__((noinline)) value buffer_and_call(scanner older, machine *vm, value a1,
                                                       value a2, value a3, value a4) {
  value *arguments = vm->arguments;
  arguments[1] = a1, arguments[2] = a2, arguments[3] = a3, arguments[4] = a4;
  JUMP make_buffered_call(older, vm);
}

/* Any call that is not regular. Up to four arguments stay in their registers, or go from there to
 * a rest list, which takes the place of the first of them. */
value ms_call_irregular(scanner older, machine *vm, value a1, value a2, value a3, value a4) {
  size_t count = vm->argument_count - 1;
  const clause *entered = matching_clause(vm->arguments[0], count);
  if (unlikely(!entered || entered->native == ms_call_interpreted || entered->is_buffered ||
               count >= REGISTER_SLOTS || (word)older < vm->stack_limit))
    JUMP buffer_and_call(older, vm, a1, a2, a3, a4);
  if (entered->has_rest) {
    size_t least = entered->least;
    if (unlikely(least == 4 || !has_room(vm, 4 * sizeof(pair))))
      JUMP buffer_and_call(older, vm, a1, a2, a3, a4);
    a4 = count < 4 ? NIL : make_pair(take_room(vm, sizeof(pair)), a4, NIL);
    if (least < 3) a3 = count < 3 ? NIL : make_pair(take_room(vm, sizeof(pair)), a3, a4);
    if (least < 2) a2 = count < 2 ? NIL : make_pair(take_room(vm, sizeof(pair)), a2, a3);
    if (least < 1) a1 = count < 1 ? NIL : make_pair(take_room(vm, sizeof(pair)), a1, a2);
  }
  vm->caller = NULL;
  vm->argument_count = 0;
  JUMP entered->native(older, vm->arguments[0], a1, a2, a3, a4);
}

/* A call of what is known to be apply. */
value ms_apply_directly(scanner older, machine *vm, value a1, value a2, value a3, value a4) {
  value *arguments = vm->arguments;
  arguments[1] = a1, arguments[2] = a2, arguments[3] = a3, arguments[4] = a4;
  if (unlikely(!spread_list(vm))) return interpret_buffered_call(older, vm);
  vm->caller = NULL;
  JUMP make_buffered_call(older, vm);
}

/* The same for the tail of call-with-values. */
value ms_apply_values_directly(scanner older, machine *vm, value consumer, value values) {
  vm->arguments[1] = consumer, vm->arguments[2] = values;
  if (unlikely(!spread_values(vm, consumer, values))) return interpret_buffered_call(older, vm);
  vm->caller = NULL;
  JUMP make_buffered_call(older, vm);
}

/* The general case of an instruction, unless that is the call of a leaf. */
value ms_perform_for_native(machine *vm, const site *at, value *slots, scanner frame) {
  return perform_in(vm, at, slots, frame);
}

/* Native code has called a leaf primitive, which has failed or left a collection due. Its result is
 * in vm->result. */
static value finish_leaf(machine *vm, const instruction *pc, value *slots, scanner older) {
  void *scan mclosure(visitor visit) {
    visit(pc->site, slots);
    return older;
  }
  value result = vm->result;
  vm->result = FALSE;
  vm->frames = scan;
  return finish_for_rust(vm, pc->site, slots, result);
}

/* These take the place of op_perform and perform_test after such a call. */

value ms_finish_primitive(machine *vm, const instruction *pc, value *slots, scanner older) {
  YIELD(finish_leaf(vm, pc, slots, older));
}

value ms_finish_test(machine *vm, const instruction *pc, value *slots, scanner older) {
  GO_TO(after_test(pc, finish_leaf(vm, pc, slots, older)));
}

/* Native code that meets what it was not compiled for puts its slots in vm->spill, and tail-calls
 * ms_leave_frame or ms_leave_procedure with a map of them. The interpreter finishes the procedure,
 * and first any that were inlined into it. */

static void unspill(machine *vm, const level *from, value *slots) {
  for (size_t i = 0; i < from->size; i++) slots[i] = vm->spill[from->base + i];
}

static handler first_handler(const frame_map *map) {
  return map->finish ? map->finish : map->resume->run;
}

/* Finishes the call that the frame at level `depth` has made. */
static value finish_inlined(machine *vm, const frame_map *map, size_t depth, value *slots,
                            scanner older) {
  const site *at = map->levels[depth].at;
  value frame[FRAME_SLOTS];
  void *scan mclosure(visitor visit) {
    visit(at, slots);
    return older;
  }
  const level *callee = &map->levels[depth + 1];
  unspill(vm, callee, frame);
  if (depth + 2 == map->count) return first_handler(map)(vm, map->resume, frame, scan);
  const site *inner = callee->at;
  value result = finish_inlined(vm, map, depth + 1, frame, scan);
  frame[inner->result] = result;
  return inner->resume->run(vm, inner->resume, frame, scan);
}

/* For native code that took over a frame, which it gives back. The map takes the place of `pc`. */
value ms_leave_frame(machine *vm, const instruction *pc, value *slots, scanner older) {
  const frame_map *map = (const frame_map *)pc;
  ms_note_exit(vm, map);
  unspill(vm, map->levels, slots);
  if (map->count == 1) {
    pc = map->resume;
    DEFER_TO(first_handler(map));
  }
  const site *at = map->levels[0].at;
  value result = finish_inlined(vm, map, 0, slots, older);
  slots[at->result] = result;
  GO_TO(at->resume);
}

/* Native code may box a flonum where the interpreter would not allocate, so the interpreter cannot
 * be relied on to make the collection for which the code has left. */
value ms_leave_procedure(scanner older, const frame_map *map) {
  machine *vm = as_clause(map->host)->vm;
  size_t size = map->levels[0].size;
  value slots[size > FRAME_SLOTS ? size : FRAME_SLOTS];
  value result = ms_leave_frame(vm, (const instruction *)map, slots, older);
  result = collect_with(vm, older, result);
  if (unlikely(result == FAILED)) raise_above(vm, older);
  return result;
}
