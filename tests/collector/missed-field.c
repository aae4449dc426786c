/* A layout omits a reference. */

#include "pair.h"

static const gc_layout forgetful_layout = GC_LAYOUT(struct pair, 0);

int main(void) {
  list first = NULL, second = NULL;
  void scan mclosure (gc_mover move) {
    first = move(first);
    second = move(second);
  }

  second = cons(scan, 2, NULL);
  first = gc_allocate(scan, &forgetful_layout);
  *first = (struct pair){second, 3};
  second = NULL;
  for (int i = 0; i < 4; i++)
    cons(scan, 0, NULL);
  printf("%ld\n", first->value + first->rest->value);
  return 0;
}
