/* A scanner shows a pointer into the middle of an object. */

#include "pair.h"
#include <string.h>

int main(void) {
  char *digits = NULL;
  void scan mclosure (gc_mover move) { digits = move(digits); }

  digits = gc_allocate_bytes(scan, 6);
  strcpy(digits, "12345");
  digits += 4;
  cons(scan, 0, NULL);
  puts(digits);
  return 0;
}
