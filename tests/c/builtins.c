#include "expect.h"

/* True both when it is folded and when it is computed. */
#define BOTH(f, x, result) EXPECT(f(x) == (result) && f(RUNTIME(x)) == (result))
#define OVERFLOWS(op, a, b, T, flag, result) \
  ({ T r; EXPECT(__builtin_##op##_overflow(RUNTIME(a), RUNTIME(b), &r) == flag && r == (T)(result)); })
#define CLASS(x) __builtin_fpclassify('n', 'i', 'o', 's', 'z', x)

typedef unsigned __int128 u128;
static int sum(int count, ...) {
  __builtin_va_list list, copy;
  __builtin_va_start(list, count);
  __builtin_va_copy(copy, list);
  int total = __builtin_va_arg(list, int) + __builtin_va_arg(copy, int);
  total += __builtin_va_arg(list, double) + __builtin_va_arg(list, long double);
  __builtin_va_end(copy);
  __builtin_va_end(list);
  return total;
}

int main(void) {
  BOTH(__builtin_clz, 1, 31);
  BOTH(__builtin_clzl, 1, 63);
  BOTH(__builtin_ctzll, 1ll << 40, 40);
  BOTH(__builtin_popcount, -1, 32);
  BOTH(__builtin_parityl, 7, 1);
  BOTH(__builtin_ffs, 0, 0);
  BOTH(__builtin_ffs, 8, 4);
  BOTH(__builtin_clrsb, -1, 31);
  BOTH(__builtin_clrsbl, 5, 60);
  BOTH(__builtin_bswap16, 0x1234, 0x3412);
  BOTH(__builtin_bswap64, 0x80, 0x8000000000000000);
  BOTH(__builtin_bswap128, 0x81, (u128)0x81 << 120);
  BOTH(__builtin_abs, -3, 3);

  OVERFLOWS(add, __INT_MAX__, 1, int, 1, 1u << 31);
  OVERFLOWS(add, -1, 1u, unsigned, 0, 0);
  OVERFLOWS(sub, 0u, 1u, unsigned long, 1, -1);
  OVERFLOWS(sub, 0ul, 1ul, signed char, 0, -1);
  OVERFLOWS(mul, 16, 8, signed char, 1, -128);
  OVERFLOWS(mul, 1l << 32, 1l << 31, long, 1, 1ul << 63);
  OVERFLOWS(mul, 1ul << 63, -1, long, 0, 1ul << 63);
  OVERFLOWS(mul, -1ul, -1ul, __int128, 1, (u128)-1ul * -1ul);
  OVERFLOWS(add, ~(u128)0, 1, u128, 1, 0);
  OVERFLOWS(sub, (u128)0, (u128)1 << 127, __int128, 0, (u128)1 << 127);
  OVERFLOWS(mul, (__int128)-1, 0, unsigned, 0, 0);
  OVERFLOWS(mul, (u128)1 << 64, (u128)1 << 64, u128, 1, 0);
  _Static_assert(__builtin_add_overflow_p(100, 100, (signed char)0), "");

  BOTH(CLASS, __builtin_nan(""), 'n');
  BOTH(CLASS, -__builtin_infl(), 'i');
  BOTH(CLASS, 1e-40f, 's');
  BOTH(CLASS, 1e-40, 'o');
  BOTH(CLASS, -0.0l, 'z');
  BOTH(__builtin_isinf_sign, -__builtin_inff(), -1);
  BOTH(!__builtin_signbit, -0.0l, 0);
  BOTH(__builtin_fabsl, -2.5l, 2.5);
  BOTH(__builtin_sqrt, 9.0, 3);
  EXPECT(__builtin_copysign(RUNTIME(3.0), -0.0) == -3);
  EXPECT(__builtin_isunordered(RUNTIME(__builtin_nanf("")), 1) && !__builtin_isless(RUNTIME(__builtin_nan("")), 1));

  int n = RUNTIME(4);
  EXPECT(__builtin_constant_p(2 * 3) && !__builtin_constant_p(n++) && n == 4);
  EXPECT(sizeof __builtin_choose_expr(1, (char)0, 1.0) == 1);
  EXPECT(__builtin_types_compatible_p(const int[], int[3]) && !__builtin_types_compatible_p(char, signed char));
  EXPECT(__builtin_expect(n, 0) == 4);
  EXPECT(__builtin_strlen(__builtin_strcpy(__builtin_alloca(n), "abc")) == 3);
  static int order[] = {__builtin_strcmp("a", "b") < 0, __builtin_strcmp("\xff", "ab") > 0, !__builtin_strcmp("", "")};
  EXPECT(order[0] && order[1] && order[2]);
  (void)("only for a warning" && 1 / (n - 4));
  EXPECT(sum(3, (char)1, 2.0f, 3.0l) == 7);
  EXPECT(__builtin_LINE() == __LINE__);
}
