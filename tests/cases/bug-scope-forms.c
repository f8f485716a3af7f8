// Uses locals whose scope ended by a loop's end, a goto, a break and an inlined return.
// expect: stack-use-after-scope
// variants: 6
#include "cases.h"

static char *volatile kept;
__attribute__((always_inline)) static inline void inlined(void) {
  char local[20];
  kept = hide(local);
}

int main(int argc, char **argv) {
  switch (argc) {
  case 1:
    for (int i = 0; i < 2; i++) {
      char single;
      kept = hide(&single);
    }
    break;
  case 2: {
    char left[13];
    kept = hide(left) + 12;
    goto done;
  }
  case 3: {
    char large[3000];
    kept = hide(large) + 1500;
    break;
  }
  case 4: inlined(); break;
  case 5: {
    kept = hide((int[]){1, 2, 3});
    break;
  }
  case 6: {
    int scalar = 1, *pointer = &scalar;
    kept = hide(pointer);
  }
  }
done:
  *kept = 0; // BUG
  return 0;
}
