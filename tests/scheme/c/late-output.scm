;; A function that does not show that it prints, and first does so when it is hot, is still in order.
(import (scheme base) (scheme write) (mscheme c))

(define-c (quiet) "#include <dlfcn.h>
int quiet(int n) {
  if (n >= 1000) ((int (*)(int))dlsym(0, \"putchar\"))('C');
  return n;
}")

(do ((n 0 (+ n 1))) ((= n 1003))
  (when (>= n 1000) (display "<"))
  (quiet n)
  (when (>= n 1000) (write-char #\>)))
(newline)
