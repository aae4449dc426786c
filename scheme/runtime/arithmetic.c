/* Arithmetic, in three tiers: fixnums and unboxed flonums in the handler, boxed flonums and mixed
 * operands in a second function, and all the rest in Rust. */

static inline bool is_flonum(value v) {
  return has_tag(v, TAG_FLONUM) || has_kind(v, KIND_FLONUM);
}

/* Whether a double holds the number exactly. */
static inline bool fits_double(value v) {
  return is_fixnum(v) ? (word)fixnum_value(v) + (1ul << 53) <= 1ul << 54 : is_flonum(v);
}

static inline double to_double(value v) {
  if (has_tag(v, TAG_FLONUM)) return flonum_value(v);
  return is_fixnum(v) ? (double)fixnum_value(v) : double_from_bits(as_object(v)->fields[0]);
}

/* Whether an operation on these is one on doubles. An exact zero has rules of its own. */
static inline bool are_inexact_operands(value x, value y) {
  return !are_fixnums(x, y) && x != fixnum(0) && y != fixnum(0) && fits_double(x) && fits_double(y);
}

/* Tells the native tier what to expect. */
static inline void note_flonum(const instruction *pc) {
  ((site *)pc->site)->saw_flonum = true;
}

/* Defines inexact_NAME, the second tier of an operator. */
#define INEXACT(name, second, operator)                                                            \
  HANDLER(inexact_##name) {                                                                        \
    value x = slots[pc->b], y = (second);                                                          \
    if (!are_inexact_operands(x, y)) DEFER_TO(op_perform);                                         \
    note_flonum(pc);                                                                               \
    double number = to_double(x) operator to_double(y);                                            \
    word unboxed = try_flonum(number);                                                             \
    if (has_tag(unboxed, TAG_FLONUM)) YIELD(unboxed);                                              \
    if (unlikely(!has_room(vm, 2 * sizeof(word)))) DEFER_TO(make_room);                            \
    object *box = take_room(vm, 2 * sizeof(word));                                                 \
    box->header = make_header(KIND_FLONUM, 1);                                                     \
    box->fields[0] = bits_of_double(number);                                                       \
    YIELD((word)box + TAG_OBJECT);                                                                 \
  }

INEXACT(add, slots[pc->c], +)
INEXACT(add_immediate, pc->immediate, +)
INEXACT(subtract, slots[pc->c], -)
INEXACT(multiply, slots[pc->c], *)
INEXACT(divide, slots[pc->c], /)

HANDLER(op_add) {
  value x = slots[pc->b], y = slots[pc->c];
  intptr_t sum;
  if (likely(are_fixnums(x, y))) {
    if (likely(!__builtin_add_overflow((intptr_t)x, (intptr_t)y, &sum))) YIELD(sum);
  } else if (likely(are_unboxed_flonums(x, y))) {
    note_flonum(pc);
    word result = try_flonum(flonum_value(x) + flonum_value(y));
    if (likely(has_tag(result, TAG_FLONUM))) YIELD(result);
  }
  DEFER_TO(inexact_add);
}

/* The next instruction returns the result, for the sake of the slow paths. */
HANDLER(op_add_and_return) {
  value x = slots[pc->b], y = slots[pc->c];
  intptr_t sum;
  if (likely(are_fixnums(x, y) && !__builtin_add_overflow((intptr_t)x, (intptr_t)y, &sum)))
    return sum;
  DEFER_TO(op_add);
}

HANDLER(op_add_immediate) {
  value x = slots[pc->b];
  intptr_t sum;
  if (likely(is_fixnum(x) && !__builtin_add_overflow((intptr_t)x, (intptr_t)pc->immediate, &sum)))
    YIELD(sum);
  DEFER_TO(inexact_add_immediate);
}

HANDLER(op_subtract) {
  value x = slots[pc->b], y = slots[pc->c];
  intptr_t difference;
  if (likely(are_fixnums(x, y))) {
    if (likely(!__builtin_sub_overflow((intptr_t)x, (intptr_t)y, &difference))) YIELD(difference);
  } else if (likely(are_unboxed_flonums(x, y))) {
    note_flonum(pc);
    word result = try_flonum(flonum_value(x) - flonum_value(y));
    if (likely(has_tag(result, TAG_FLONUM))) YIELD(result);
  }
  DEFER_TO(inexact_subtract);
}

HANDLER(op_multiply) {
  value x = slots[pc->b], y = slots[pc->c];
  intptr_t product;
  if (are_fixnums(x, y)) {
    if (likely(!__builtin_mul_overflow(fixnum_value(x), (intptr_t)y, &product))) YIELD(product);
  } else if (likely(are_unboxed_flonums(x, y))) {
    note_flonum(pc);
    word result = try_flonum(flonum_value(x) * flonum_value(y));
    if (likely(has_tag(result, TAG_FLONUM))) YIELD(result);
  }
  DEFER_TO(inexact_multiply);
}

HANDLER(op_divide) {
  value x = slots[pc->b], y = slots[pc->c];
  if (likely(are_unboxed_flonums(x, y))) {
    note_flonum(pc);
    word result = try_flonum(flonum_value(x) / flonum_value(y));
    if (likely(has_tag(result, TAG_FLONUM))) YIELD(result);
  }
  DEFER_TO(inexact_divide);
}

/* With a positive divisor, nothing can overflow. */
static inline bool are_divisible(value x, value y) {
  return are_fixnums(x, y) && (intptr_t)y > 0;
}

/* Many processors divide 32 bits several times as fast as 64. */
static inline bool are_small(value x, value y) {
  return (x | y) >> 32 == 0;
}

static inline intptr_t remainder_of(value x, value y) {
  return are_small(x, y) ? (uint32_t)x % (uint32_t)y : (intptr_t)x % (intptr_t)y;
}

HANDLER(op_quotient) {
  value x = slots[pc->b], y = slots[pc->c];
  if (unlikely(!are_divisible(x, y))) DEFER_TO(op_perform);
  YIELD(fixnum(are_small(x, y) ? (uint32_t)x / (uint32_t)y : (intptr_t)x / (intptr_t)y));
}

HANDLER(op_remainder) {
  value x = slots[pc->b], y = slots[pc->c];
  if (unlikely(!are_divisible(x, y))) DEFER_TO(op_perform);
  YIELD(remainder_of(x, y));
}

HANDLER(op_modulo) {
  value x = slots[pc->b], y = slots[pc->c];
  if (unlikely(!are_divisible(x, y))) DEFER_TO(op_perform);
  intptr_t remainder = remainder_of(x, y);
  YIELD(remainder < 0 ? remainder + y : remainder);
}

#define BITWISE(name, operator)                                                                    \
  HANDLER(op_##name) {                                                                             \
    value x = slots[pc->b], y = slots[pc->c];                                                      \
    if (unlikely(!are_fixnums(x, y))) DEFER_TO(op_perform);                                        \
    YIELD(x operator y);                                                                           \
  }

BITWISE(bit_and, &)
BITWISE(bit_or, |)
BITWISE(bit_xor, ^)

/* Defines the branches on a comparison, and their second tier. */
#define COMPARISON(name, second, operator)                                                         \
  HANDLER(inexact_##name) {                                                                        \
    value x = slots[pc->b], y = (second);                                                          \
    bool holds;                                                                                    \
    if (likely(are_unboxed_flonums(x, y)))                                                         \
      holds = flonum_value(x) operator flonum_value(y);                                            \
    else if (fits_double(x) && fits_double(y))                                                     \
      holds = to_double(x) operator to_double(y);                                                  \
    else                                                                                           \
      DEFER_TO(perform_test);                                                                      \
    note_flonum(pc);                                                                               \
    if (holds == pc->a) GO_TO(pc->target);                                                         \
    NEXT();                                                                                        \
  }                                                                                                \
  BRANCHES(name, second, are_fixnums(x, y), (intptr_t)x operator(intptr_t) y, inexact_##name)

#define SMALL_OPERAND fixnum(pc->small)

COMPARISON(numerically_equal, slots[pc->c], ==)
COMPARISON(less, slots[pc->c], <)
COMPARISON(at_most, slots[pc->c], <=)
COMPARISON(equal_small, SMALL_OPERAND, ==)
COMPARISON(less_small, SMALL_OPERAND, <)
COMPARISON(at_most_small, SMALL_OPERAND, <=)
COMPARISON(greater_small, SMALL_OPERAND, >)
COMPARISON(at_least_small, SMALL_OPERAND, >=)
