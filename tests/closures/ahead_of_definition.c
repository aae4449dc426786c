/* A closure that `auto` has declared is called amid the declaration of what it captures. */
#include <stdio.h>

int main(int argc, char **argv) {
  auto int next mclosure (void);
  int step = 3, count = argc, table[argc + 1], first = next(), second = next();
  int next mclosure (void) { return table[0] = (count += step) + sizeof table; }
  printf("%d %d %d\n", first, second, table[0]);
}
