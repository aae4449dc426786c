#include <complex.h>
#include <math.h>

long double sine = 2 * sinl(1); // error: this call of 'sinl' can be made only at run time
long double third = powl(3, -1); // error: 'powl'
double complex root = csqrt(-1); // error: 'csqrt'
double outside = log(-1); // error: 'log'
