#include "common.h"

#include <setjmp.h>

static jmp_buf back;

APART static void dive(int depth) {
  char room[40 + zero];
  for (int i = 0; i < 2; i++) {
    char inner[100];
    HIDDEN(inner)[i] = HIDDEN(room)[0];
  }
  if (depth > 0) dive(depth - 1);
  if (depth == 0) longjmp(back, 1);
}

int main(void) {
  if (!setjmp(back)) dive(3);
  dive(-1);
}
