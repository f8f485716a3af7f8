#include "common.h"

int main(void) {
  char magic[8];
  memcpy(magic, "MAG", 3);
  if (memcmp(HIDDEN(magic), "MAGIC", 5 + zero) == 0) // use
    yes();
}
