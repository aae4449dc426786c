#include "expect.h"

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; union { int i; char c; }; };
static int target[4];
static const int limit = 5;

/* Each is tried both as static data and as stores at run time. */
#define BOTH(declaration, ...) \
  { static declaration; EXPECT(__VA_ARGS__); } { declaration; EXPECT(__VA_ARGS__); }
#define ALL(...) __VA_ARGS__

static struct { int n; short items[]; } flexible = {3, {7, 8, 9}};
static union { struct { int n; char text[]; } head; char room[16]; } padded = {{1, "room"}};
static struct point *literal = &(struct point){.y = 2};
static int *addresses[] = {target + 1, &target[3] - 1, (int *)((char *)&target + 4)};
static long distance = &target[3] - &target[1];
static int folded[] = {limit * 2, "abc"[1], &limit != 0, 1 ?: 2, (long)&((struct point *)0)->y};

/* Long runs of plain integers take a path of their own. */
#define TEN 0, -1, 0x2, 03, 4u, 5, 6, 7, 8, 300
#define FORTY TEN, TEN, TEN, TEN

int main(void) {
  BOTH(ALL(int v = {3}), v == 3)
  BOTH(ALL(int v[] = {1, [5] = 2, 3}), sizeof v == 28 && v[1] == 0 && v[6] == 3)
  BOTH(ALL(int v[2][2] = {1, 2, 3}), v[1][0] == 3 && v[1][1] == 0)
  BOTH(ALL(int v[][2] = {{1}, 2, 3, 4}), sizeof v == 24 && v[0][1] == 0 && v[2][0] == 4)
  BOTH(ALL(int v[6] = {[1 ... 4] = 7, [2] = 0}), v[1] == 7 && v[2] == 0 && v[4] == 7 && v[5] == 0)
  BOTH(ALL(char v[] = "ab"), sizeof v == 3)
  BOTH(ALL(char v[] = {"ab"}), sizeof v == 3)
  BOTH(ALL(char v[2] = "ab"), v[1] == 'b')
  BOTH(ALL(char v[2][3] = {"a", "bc"}), v[0][2] == 0 && v[1][1] == 'c')
  BOTH(ALL(unsigned short v[] = u"\u20ac"), sizeof v == 4 && v[0] == 0x20ac)
  BOTH(ALL(const char *v[] = {"ab"}), sizeof v == 8 && v[0][1] == 'b')
  BOTH(ALL(struct shape v = {"sq", 1, 2, 3, 4, 5}), v.name[1] == 'q' && v.corners[1].x == 3 && v.i == 5)
  BOTH(ALL(struct shape v = {.corners[0].y = 2, 3, 4, 5}), v.corners[1].y == 4 && v.i == 5)
  BOTH(ALL(struct shape v = {.i = -1, .c = 1}), v.i == 1)
  BOTH(ALL(struct shape v = {.corners[0] = {1, 2}, .corners[0] = {3}}), v.corners[0].y == 0)
  BOTH(ALL(struct shape v = {.corners[0] = {1, 2}, .corners[0].x = 3}), v.corners[0].y == 2)
  BOTH(ALL(struct shape v = {"abc", .name[1] = 'x'}), memcmp(v.name, "axc", 4) == 0)
  BOTH(ALL(struct point v[3] = {[0 ... 2].y = 1}), v[0].y == 1 && v[1].x == 0 && v[2].y == 1)
  BOTH(ALL(struct point v = {}), v.x == 0 && v.y == 0)
  BOTH(ALL(int *v[2] = {target, [0] = 0}), v[0] == 0)
  BOTH(ALL(struct { int a, : 5, b; } v = {1, 2}), v.b == 2)
  BOTH(ALL(double v = 1 / 2 + 0.5f), v == 0.5)
  BOTH(ALL(struct point v[3] = {[0].y = 2, [0 ... 2] = {1}}), v[0].x == 1 && v[0].y == 0)
  BOTH(ALL(char v[2][4] = {"abc", [0 ... 1] = "x"}), v[0][0] == 'x' && v[0][2] == 0)
  BOTH(ALL(int v[3][4] = {[0 ... 1][1 ... 2] = 5}), v[0][1] + v[1][2] == 10 && !v[1][0] && !v[2][1])
  BOTH(ALL(unsigned char v[] = {FORTY}), sizeof v == 40 && v[31] == 255 && v[39] == 44)
  BOTH(ALL(__int128 v[] = {[2] = 9, FORTY, 1 + 1,}), sizeof v == 704 && v[4] == -1 && v[43] == 2)
  BOTH(ALL(long v[] = {FORTY, -1u, -0x80000000}), v[40] == 0xffffffff && v[41] == 0x80000000)
  BOTH(ALL(short v[][18] = {FORTY}), sizeof v == 108 && v[1][1] == 300 && v[2][4] == 0)
  BOTH(ALL(int v[2][20] = {FORTY, [0] = {7}, [1][2] = 0}), !v[0][1] && !v[1][2] && v[1][3] == 3)
  BOTH(ALL(int v[2][40] = {[0 ... 1] = {FORTY}}), v[0][39] == 300 && v[1][4] == 4)
  BOTH(ALL(struct { int a[39]; double d; } v = {FORTY}), v.a[38] == 8 && v.d == 300)
  BOTH(ALL(_Bool v[] = {FORTY}), v[0] == 0 && *(char *)&v[2] == 1)
  BOTH(ALL(float v[] = {FORTY}), v[1] == -1 && v[39] == 300)

  EXPECT(flexible.items[2] == 9);
  EXPECT(padded.room[7] == 'm');
  EXPECT(literal->x == 0 && literal->y == 2);
  EXPECT(addresses[0] == &target[1] && addresses[1] == &target[2] && addresses[2] == &target[1]);
  EXPECT(distance == 2);
  EXPECT(memcmp(folded, (int[]){10, 'b', 1, 1, 4}, sizeof folded) == 0);

  int calls = 0;
  int once[4] = {[0 ... 3] = ++calls};
  EXPECT(calls == 1 && once[0] == 1 && once[3] == 1);
  struct point p = {1, 2};
  struct shape copied = {"", p, {3}};
  EXPECT(copied.corners[0].y == 2 && copied.corners[1].x == 3);
  for (int round = 0; round < 2; round++) EXPECT((int[2]){0}[1]++ == 0);
  union number { int i; double d; };
  EXPECT(((union number)2.5).d == 2.5);
}
