// target: x86_64
/* The psABI puts an array variable of 16 bytes or more at a multiple of 16. */
#include "expect.h"

#define IS_ALIGNED(array) (RUNTIME((unsigned long)(array)) % 16 == 0)

char odd = 1, data[17] = {1}, more[] = "sixteen bytes or more";
static const char flag = 1, table[19] = {1}, second[19] = {2};
char tentative[17], another[17];
_Thread_local char own = 1, local_to_thread[17] = {1};
/* An alignment that is asked for is not raised, so that the rows of a section can lie end to end. */
__attribute__((section("rows"), aligned(1))) char row1[17] = {1}, row2[17] = {2};

int main(void) {
  static char before = 1, kept[21] = {1};
  char a = 1, first[17], b = 1, next[17], c = 1;
  EXPECT(*RUNTIME(&a) + *RUNTIME(&b) + *RUNTIME(&c) + *RUNTIME(&before) + *RUNTIME(&flag) == 5);
  EXPECT(IS_ALIGNED(data) && IS_ALIGNED(more) && IS_ALIGNED(table) && IS_ALIGNED(second));
  EXPECT(IS_ALIGNED(tentative) && IS_ALIGNED(another) && IS_ALIGNED(local_to_thread));
  EXPECT(IS_ALIGNED(kept) && IS_ALIGNED(first) && IS_ALIGNED(next));
  EXPECT(__alignof__(first) == 1);
  EXPECT(RUNTIME(&row1[0]) - row2 == 17 || RUNTIME(&row2[0]) - row1 == 17);
}
