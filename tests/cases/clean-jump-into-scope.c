// Enters scopes by goto and switch; live variables keep their values across labels.
// expect: clean
#include "cases.h"
#include <string.h>

OPAQUE static void by_switch(int choice) {
  switch (choice) {
    char shared[21];
  case 0: fill(shared, sizeof shared); break;
  case 1: {
    char inner[9];
    fill(inner, sizeof inner);
  case 2: fill(inner, sizeof inner), fill(shared, sizeof shared);
  }
  }
}
OPAQUE static void by_goto(int rounds) {
  goto inside;
  while (rounds-- > 0) {
    char entered[30];
  inside:
    fill(entered, sizeof entered);
  }
}
OPAQUE static void by_address(int rounds) {
  void *label = hide(&&inside);
  {
    char entered[30];
  inside:
    fill(entered, sizeof entered);
  }
  if (rounds-- > 0) goto *label;
}
OPAQUE static void keeps_values(int rounds) {
  char text[] = "thirteen long", marks[11];
  memset(marks, 0xF7, sizeof marks);
again:
  CHECK(!strcmp(hide(text), "thirteen long") && hide(marks)[7] == '\xF7');
  if (rounds--) goto again;
}

int main(void) {
  for (int i = 0; i < 3; i++) by_switch(i), by_goto(i), by_address(i), keeps_values(i), sweep();
  return 0;
}
