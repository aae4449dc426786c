// flags: -O2
void failed(void) __attribute__((noreturn, error("it failed")));
int risky(int) __asm__("safe") __attribute__((warning("take care")));
int safe(int);
static __attribute__((noinline, warning("kept"))) void kept(void) { __asm__(""); }
static inline __attribute__((error("inlined"))) int inlined(void) { return 1; }

#define BUILD_BUG_ON(condition) do { if (condition) failed(); } while (0)

static inline void at_most_8(int size) {
  BUILD_BUG_ON(size > 8); // error: attribute error: it failed (inlined into 'large')
}
static inline void even(int n) { BUILD_BUG_ON(n % 2); }
static inline void never_needed(void) { failed(); }

void small(void) { at_most_8(8), even(4); }
void large(void) { at_most_8(9); }
void *address(void) { return risky; }

int calls(int n) {
  int size = sizeof n;
  BUILD_BUG_ON(size != 4);
  kept(); // warning: call to 'kept' declared with attribute warning: kept [-Wattribute-warning]
  if (n) return safe(n) + inlined();
  return risky(n); // warning: take care
}
