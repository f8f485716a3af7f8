// Reads past a scalar and an aggregate parameter.
// expect: stack-buffer-overflow
// variants: 2
#include "cases.h"

typedef struct {
  char bytes[45];
} Large;
OPAQUE static int scalar(int value) { return hide(&value)[4]; }       // BUG
OPAQUE static int aggregate(Large value) { return hide(&value)[45]; } // BUG
int main(int argc, char **argv) { return (argc == 1 ? scalar(0) : aggregate((Large){0})) & 0; }
