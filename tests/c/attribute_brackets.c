// flags: -std=gnu2x -w
/* In brackets, a GNU attribute needs its prefix, and its place says what it is about. */
#include "expect.h"

struct [[gnu::packed]] taken { char c; int i; };
struct member { char c; int i [[gnu::packed]]; };
struct [[packed]] bare { char c; int i; };
struct [[clang::packed]] foreign { char c; int i; };
struct [[aligned(32)]] unaligned { char c; };
struct after_type { char c; int [[gnu::packed]] i; };
struct after_body { char c; int i; } [[gnu::packed]] variable;

int main(void) {
  EXPECT(sizeof(struct taken) == 5 && sizeof(struct member) == 5);
  EXPECT(sizeof(struct bare) == 8 && sizeof(struct foreign) == 8 && sizeof(struct unaligned) == 1);
  EXPECT(sizeof(struct after_type) == 8 && sizeof variable == 8);
}
