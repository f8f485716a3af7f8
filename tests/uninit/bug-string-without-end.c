#include "common.h"

int main(void) {
  char name[16];
  memcpy(name, "name", 4);
  sink = (int)strlen(HIDDEN(name)); // use
}
