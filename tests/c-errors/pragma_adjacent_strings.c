// flags: -Wall
#define PRAGMA(text) _Pragma(#text)
#pragma GCC diagnostic ignored "-W" "missing-noreturn"
#pragma GCC diagnostic ignored "-W" "unused-" "variable"
void quiet(void) { int a; }
PRAGMA(GCC diagnostic error "-W" "unused-variable")
void loud(void) { int a; } // error: unused variable
