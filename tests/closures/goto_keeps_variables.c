/* After a non-local goto, each variable has the value that it was last given. */
#include <stdio.h>
#include <stdlib.h>

typedef void (*visitor) mclosure (int);

static void count_to(int n, visitor visit) {
  if (n == 0) return;
  count_to(n - 1, visit);
  visit(n);
}

static int declared_after_the_closure(void) {
  __label__ next;
  int sum = 0;
  void skip mclosure (int n) { if (n > 2) goto next; }
  for (int i = 0; i < 6; i++) {
    int triple = i * 3;
    sum += 100;
    count_to(i, skip);
    sum += i;
  next:
    sum += triple;
  }
  return sum;
}

static int label_as_a_body(void) {
  __label__ next;
  int sum = 0;
  void skip mclosure (int n) { if (n > 1) goto next; }
  for (int before = 0; before < 2; before++) sum++;
  for (int i = 0;; i++) {
    if (i == 5) return sum;
    count_to(i, skip);
    if (i == 1) next: sum += 10 * i;
    else sum += 1000;
  }
}

static inline void bump(int *n) { ++*n; }

static int in_arrays_and_behind_pointers(int parameter) {
  __label__ out;
  int pair[2] = {1, 2}, addressed = 3;
  void leave mclosure (int n) { goto out; }
  pair[1] += 10;
  bump(&addressed);
  bump(&parameter);
  count_to(1, leave);
  return -1;
out:
  return pair[1] * 100 + addressed * 10 + parameter;
}

static int shadowed(int x) {
  {
    __label__ out;
    int *outer = &x, x = 7;
    void leave mclosure (int n) { goto out; }
    *outer += x;
    count_to(1, leave);
    *outer = -1;
  out:;
  }
  return x;
}

/* A jump past the closure's definition, to a label that is the body of an `if`. */
static int entered(int skips) {
  int total = 0;
  if (skips) goto inside;
  void add mclosure (int n) { total += n; }
  if (skips) inside: total += 100;
  count_to(2, add);
  return total;
}

static void visit_and_leave(visitor visit) {
  __label__ out;
  void leave(void) { goto out; }
  void last_act(visitor visit) { visit(1), leave(); }
  last_act(visit);
out:;
}

static int in_an_older_frame(void) {
  int visits = 0;
  void count mclosure (int n) { visits += n; }
  for (int i = 0; i < 10; i++) visit_and_leave(count);
  return visits;
}

static int twice(int n) { return 2 * n; }

/* The parameters of a prototype are no variables, and hide none. */
static int beside_a_prototype(int n) {
  __label__ out;
  void leave mclosure (int n) { goto out; }
  int more = 10, (*function)(int argument) = twice, twice(int more);
  count_to(1, leave);
  n = -1;
out:
  return function(n) + more;
}

static int behind_constant_pointers(int n) {
  __label__ out;
  int *literal = (int[]){1, 2}, *block = calloc(2, sizeof(int));
  void leave mclosure (int n) { goto out; }
  literal[1] += n, block[1] += n;
  leave(0);
  literal[1] = block[1] = -1;
out:
  n = literal[1] * 10 + block[1];
  free(block);
  return n;
}

static int declarations_jumped_over(int n) {
  __label__ out;
  void leave mclosure (int n) { goto out; }
  switch (n) {
    int first;
  case 1 ? 2 : 3:
    first = n * 3;
    goto over;
    int second;
  over:
    second = n * 4;
    leave(0);
    first = second = -1;
  out:
    return first * 10 + second;
  }
  return -1;
}

static int old_style(n) short n; {
  __label__ out;
  void leave mclosure (int n) { goto out; }
  n++;
  count_to(1, leave);
  n = -1;
out:
  return n;
}

static int label_after_a_long_case(int n) {
  __label__ out;
  void leave mclosure (int n) { goto out; }
  int sum = 1;
  if (n == 2) leave(0);
  switch (n) {
  default:
    if (n > 5) case -1: out: sum += 10;
  }
  return sum;
}

int main(void) {
  printf("%d %d\n", declared_after_the_closure(), label_as_a_body());
  printf("%d %d\n", in_arrays_and_behind_pointers(5), shadowed(1));
  printf("%d %d\n", entered(0), entered(1));
  printf("%d\n", in_an_older_frame());
  printf("%d %d\n", beside_a_prototype(1), old_style(1));
  printf("%d %d\n", behind_constant_pointers(1), declarations_jumped_over(2));
  printf("%d %d\n", label_after_a_long_case(0), label_after_a_long_case(2));
}
