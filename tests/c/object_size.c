/* Without optimisation, only what the expression itself tells is known. */
#include <stdlib.h>

#include "expect.h"

#define UNKNOWN ((size_t)-1)
#define SIZES(p, a, b, c, d) \
  (__builtin_object_size(p, 0) == (a) && __builtin_object_size(p, 1) == (b) && \
   __builtin_object_size(p, 2) == (c) && __builtin_object_size(p, 3) == (d))

struct record { char name[10]; int count; char rest[8]; } global;
static char line[40];
union { char a[4], b[64]; } either;
struct { int n; char t[1]; } padded;
struct tail { int n; char t[1]; } tails[3];
struct { int n; char c, t[0]; } empty;

__attribute__((noipa)) static void behind(struct record *p) {
  EXPECT(SIZES(p, UNKNOWN, UNKNOWN, 0, 0));
  EXPECT(__builtin_object_size(p->rest, 1) == UNKNOWN && __builtin_object_size(p->name, 2) == 0);
}

int main(void) {
  struct record local;
  char buffer[20], *p = buffer;
  EXPECT(SIZES(line, 40, 40, 40, 40) && SIZES("four", 5, 5, 5, 5));
  EXPECT(SIZES(&buffer[5], 15, 15, 15, 15) && SIZES(&buffer[20], 0, 0, 0, 0));
  EXPECT(SIZES(&local, 24, 24, 24, 24) && SIZES(&local.name[1], 23, 9, 23, 9));
  EXPECT(SIZES(&local.count, 12, 4, 12, 4) && SIZES(global.rest, 8, 8, 8, 8));
  EXPECT(__builtin_dynamic_object_size(&global.name[2], 1) == 8);
  EXPECT(__builtin_object_size(p++, 0) == UNKNOWN && p == buffer);
  EXPECT(SIZES(either.a, 64, 4, 64, 4) && SIZES(padded.t, 4, 1, 4, 1));
  EXPECT(SIZES(tails[1].t, 12, 1, 12, 1) && SIZES(empty.t, 3, 0, 3, 0));
  EXPECT(SIZES((&padded)->t, 4, 1, 4, 1));
  behind(&local);
}
