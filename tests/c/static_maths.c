/* GCC folds calls of the maths library in static initialisers. */
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>

#include "expect.h"

static const double node = 1 / sqrt(2.0), nested = pow(sqrt(10 * 10), 3);
static const float single = cosf(1) + fmaxf(1, 2);
static const long double extended = sqrtl(2), rounded = floorl(-2.5L) + ldexpl(1, 70);
static const int bits = ceil(log2(1000));
static const double above = nextafter(1, 2), below = nexttoward(1, 0), scaled = scalbln(3, 4);
static const float above_single = nextafterf(1, 2);
static const int exponent = ilogb(10), small_exponent = logbl(0.3L), even = __builtin_roundeven(2.5);
static const double unknown = nan(""), length = cabs(3 + 4 * I), angle = carg(I);
static const union { float value; unsigned bits; } payload = { nanf("0x12") };
static const long double power = powl(10, 19), fraction = powl(-2, -71);
static const _Float128 wide = sqrtf128(2), whole = floorf128(2.5);
/* Rounding these twice would give a neighbour. */
static const long double root = sqrtl(1 + 0x3p-63L);
static const double fused = fma(1 + 0x1p-27, 1 + 0x1p-26, 0x1p-200);

int main(void) {
  EXPECT(unknown != unknown && payload.bits == 0x7fc00012 && length == 5 && angle == M_PI_2);
  EXPECT(power == 1e19L && fraction == -0x1p-71L && wide == M_SQRT2f128 && whole == 2);
  EXPECT(fused == 1 + 0x3p-27 + 0x1p-52);
#ifdef __x86_64__
  EXPECT(root == 1 + 0x1p-63L);
#endif
  static const double local[] = { __builtin_exp(1), atan2(1, 1), fmod(7, 4), copysign(2, -0.0), lround(2.5) };
  EXPECT(node == 0x1.6a09e667f3bccp-1 && nested == 1000 && single == 0.540302306f + 2 && bits == 10);
  EXPECT(extended == 1.41421356237309504880168872420969807857L && rounded == 0x1p70L - 3);
  EXPECT(local[0] == M_E && local[1] == M_PI_4 && local[2] == 3 && local[3] == -2 && local[4] == 3);
  EXPECT(above == 1 + 0x1p-52 && below == 1 - 0x1p-53 && above_single == 1 + 0x1p-23f && scaled == 48);
  EXPECT(exponent == 3 && small_exponent == -2 && even == 2);
  EXPECT(0.1Q == 0.1f128 && sizeof 0x1p3q == 16 && __imag__ 2.0Qi == 2);
#ifdef __x86_64__
  EXPECT(HAS_TYPE(1.5Q, __float128) && HAS_TYPE(1e1w, long double) && 0.1W == 0.1L);
#endif
}
