#include "common.h"

int main(void) {
  char *name = hidden(malloc(16));
  if (strcmp(name, "name") == 0) // use
    yes();
}
