/* A variable that is out of sight at the label keeps its value too. */
// translation: refused
#include <stdio.h>

int main(void) {
  __label__ out;
  void leave mclosure (void) { goto out; }
  int x = 1;
  x += 2;
  {
    int x = 10;
    leave();
  out:
    printf("%d ", x);
  }
  printf("%d\n", x);
}
