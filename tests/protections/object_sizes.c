/* Sizes that inlining brings to light, and the checks that libraries build on them. */
#include <stdlib.h>

#include "expect.h"

#define UNKNOWN ((size_t)-1)
#define INLINE static inline __attribute__((always_inline))

void overrun(void) __attribute__((error("the buffer is too small")));

INLINE size_t room(void *p) { return __builtin_object_size(p, 0); }
INLINE void clear(char *p, size_t count) {
  if (room(p) < count) overrun();
  __builtin_memset(p, 0, count);
}

struct record { char name[10]; int count; } global;

__attribute__((noipa)) static void unknown(struct record *p, struct record **null, size_t n) {
  EXPECT(room(p) == UNKNOWN && __builtin_object_size(p->name, 1) == 10);
  EXPECT(__builtin_object_size(*null, 0) == UNKNOWN);
  clear(p->name, 10);

  char *block = malloc(n), variable[n], fixed[30];
  EXPECT(room(block) == UNKNOWN && room(fixed + n) >= 30);
  EXPECT(__builtin_dynamic_object_size(block + 2, 0) == 5);
  EXPECT(__builtin_dynamic_object_size(variable, 0) == 7);
  EXPECT(__builtin_dynamic_object_size(fixed + n, 0) == 23);
  free(block);
}

int main(void) {
  char buffer[20], *block = calloc(3, 4);
  EXPECT(room(buffer + 3) == 17 && room(&global.count) == 4 && room(block + 1) == 11);
  clear(buffer, 20);
  unknown(&global, NULL, 7);
  free(block);
}
