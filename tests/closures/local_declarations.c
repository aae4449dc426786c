/* Nested functions that use their owners' types, static variables and other declarations. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

struct node { char unrelated; };
static struct { int width; } untagged = {7};

static int types(int start) {
  enum colour { RED = 2, GREEN, BIG = 1u << 31 };
  struct node;
  typedef struct node *link;
  struct node { link next; enum colour colour; char like[sizeof start]; union { int n; }; };
  typedef const int fixed;
  fixed bonus = 100;
  struct { int calls; } stats = {0};
  __auto_type outside = &untagged;
  struct node last = {0, GREEN, "", {start}}, first = {&last, RED, "", {1}};
  int sum mclosure (link at) {
    struct node copy = *at;
    enum colour colour = copy.colour == GREEN ? GREEN : RED;
    stats.calls++;
    return copy.n * colour + (copy.next ? sum(copy.next) : bonus + outside->width + (BIG > 0));
  }
  int total = sum(&first);
  return total * 10 + stats.calls + sizeof first.like;
}

static int statics(void) {
  static int calls, *where = &calls;
  extern int defined_later;
  int later(int);
  int plain(void) { return ++*where + later(defined_later); }
  int (*pointer)(void) = plain;
  int first = pointer();
  return first + plain() + calls;
}
int defined_later = 5;
int later(int n) { return n * 2; }

typedef int unary mclosure (int);
static int by_typedef(unary f, int n) { return f(n); }
static int by_declarator(int f mclosure (int), int n) { return (*f)(n); }
static int unnamed(unary, int (*) mclosure (int));
static int unnamed(unary *f, unary *g) { return f(g(1)); }
static int countdown mclosure (int n) { return n ? by_typedef(countdown, n - 1) + 2 : 0; }
static unary *pick(int *picks, unary *f) { return ++*picks, f; }

static int entered_sideways(int how) {
  int base = 40;
  switch (how) {
    int add mclosure (int n) { return base + n; }
  case 1: return by_typedef(add, 1);
  default: return by_declarator(&add, 2);
  }
}

static int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  int next(void) { return va_arg(list, int); }
  int total = 0;
  while (count--) total += next();
  va_end(list);
  return total;
}

static int after_a_jump(int frame) {
  __label__ out;
  int chain = 0;
  void leave mclosure (void) { goto out; }
  for (register int i = 0;; i++) {
    chain += i;
    if (i == frame) leave();
  }
out:
  return chain;
}

static void report(int *value) { printf("released %d\n", *value); }

static int into_later_scopes(int n) {
  __label__ out;
  void leave mclosure (void) { goto out; }
  int guarded __attribute__((cleanup(report))) = n;
  char bytes[n];
  leave();
  return 0;
out:
  return sizeof bytes;
}

int main(void) {
  printf("%d\n", into_later_scopes(6));
  printf("%d %d\n", types(5), statics());
  int picks = 0;
  auto int twice mclosure (int);
  int factor = 2;
  printf("%d\n", unnamed(twice, countdown));
  int twice mclosure (int n) { return n * factor; }
  printf("%d\n", pick(&picks, twice)(pick(&picks, countdown)(4)));
  printf("%d %d %d\n", picks, entered_sideways(1), entered_sideways(2));
  printf("%d %d\n", variadic(3, 1, 20, 300), after_a_jump(4));
  const char *name(void) { return __func__; }
  struct sigaction action = {.sa_handler = SIG_IGN};
  printf("%s %d\n", name(), action.sa_handler == SIG_IGN);
  static const char *const own_name = __func__;
  const char *owners_name(void) { return own_name; }
  puts(owners_name());
}
