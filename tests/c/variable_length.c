#include "expect.h"

static int corner(int rows, int columns, int matrix[rows][columns]) { return matrix[rows - 1][columns - 1]; }
static int bumped(int n, int array[n++]) { return n; }

static int in_a_structure(int n) {
  struct { char text[n]; int after; } a, b;
  a.text[n - 1] = 'x';
  a.after = 7;
  b = a;
  int read(__typeof__(a) copy) { return copy.after + copy.text[n - 1]; }
  return sizeof a == 12 && read(b) == 7 + 'x';
}

int main(void) {
  int n = RUNTIME(3);
  typedef int row[n];
  int matrix[2][n];
  n = 100;
  EXPECT(sizeof(row) == 12);
  EXPECT(sizeof matrix == 24);
  EXPECT(&matrix[1] - &matrix[0] == 1);
  matrix[1][2] = 42;
  EXPECT(corner(2, 3, matrix) == 42);
  row *p = matrix;
  EXPECT((*++p)[2] == 42);
  EXPECT(bumped(1, matrix[0]) == 2);
  EXPECT(sizeof(char[n++]) == 100 && n == 101);
  EXPECT(sizeof *p-- == 12 && p == matrix);
  EXPECT(((int(*)[n - 98])&matrix)[1][2] == 42);
  EXPECT(in_a_structure(5));
  EXPECT(__builtin_types_compatible_p(int[4][n], int[4][3]));
  EXPECT(__builtin_types_compatible_p(int[4][n], int[n][n]));
  EXPECT(!__builtin_types_compatible_p(int[4][n], int[2][n]));
  EXPECT(_Generic(&matrix, int(*)[3][3]: 3, int(*)[2][3]: 2) == 2);

  /* Leaving the scope frees the array, however it is left: this would take 10 GB otherwise. */
  int rounds = 0;
again: {
    char big[n * 1000];
    *RUNTIME(&big[0]) = 1;
    if (++rounds < 100000) goto again;
  }
  EXPECT(rounds == 100000);
}
