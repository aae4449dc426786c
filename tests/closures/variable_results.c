/* A nested function may return a structure whose size is known only at run time. GCC 12 crashes on
   this file, so the expected output is arithmetic. */
// translation: refused
// gcc: no
#include <stdio.h>

static void show(int count) {
  typedef struct { int first, rest[count]; } row;
  row multiples mclosure (int of) {
    row made;
    made.first = of;
    for (int i = 0; i < count; i++) made.rest[i] = of * i;
    return made;
  }
  row reversed(row given, row (*make) mclosure (int)) {
    if (given.first == 0) return make(9);
    row result;
    result = given;
    for (int i = 0; i < count; i++) result.rest[i] = given.rest[count - 1 - i];
    return result;
  }
  row kept;
  multiples(1);
  kept = reversed(multiples(3), multiples);
  printf("%d %d %d\n", kept.first, kept.rest[0], reversed(multiples(0), multiples).rest[count - 1]);
  printf("%zu\n", sizeof multiples(2));
}

int main(void) {
  show(1);
  show(40);
}
