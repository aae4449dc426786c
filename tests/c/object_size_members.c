// flags: -O1
#include <stddef.h>

#include "expect.h"

#define UNKNOWN ((size_t)-1)

struct tail { int n; char t[1]; };
union choice { char a[4], b[64]; struct tail tail; };
struct nested { long n; struct tail tail; };
struct middle { union choice choice; char mark[0]; int n; };
struct last { int n; union choice choice; };
struct list { long n; struct tail items[3]; };
static char line[40];

#define MEMBER(p) __builtin_object_size(p, 1)

/* Only an array at the very end of what a pointer leads to may be longer than it is declared. */
__attribute__((noipa)) static void ends(union choice *choice, struct nested *nested,
                                        struct middle *middle, struct last *last, struct list *list) {
  EXPECT(MEMBER(choice->a) == UNKNOWN && MEMBER(choice->tail.t) == UNKNOWN);
  EXPECT(MEMBER(last->choice.a) == UNKNOWN && MEMBER(list->items) == UNKNOWN);
  EXPECT(MEMBER(&choice->tail) == 8 && MEMBER(&last->choice) == 64);
  EXPECT(MEMBER(nested->tail.t) == 1 && MEMBER(last->choice.tail.t) == 1);
  EXPECT(MEMBER(middle->choice.a) == 4 && MEMBER(middle->mark) == 0);
  EXPECT(MEMBER(list->items[0].t) == 1 && MEMBER(list->items[list->n].t) == 1);
  EXPECT(MEMBER(((struct nested *)line)->tail.t) == 28);
}

#define LEAST(p) __builtin_object_size(p, 3)

static void rows(void) {
  static char grid[4][10], cube[2][3][5];
  struct { int n, cells[4][10], after; } board;
  EXPECT(LEAST(&grid[0][0]) == 10 && LEAST(&grid[1][2]) == 8 && LEAST(&cube[1][1][1]) == 4);
  EXPECT(LEAST(&board.cells[1][2]) == 32 && LEAST(&grid[1]) == 30 && LEAST(grid) == 40);
}

int main(void) {
  ends(0, 0, 0, 0, 0);
  rows();
}
