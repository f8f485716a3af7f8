#include "common.h"

int main(void) {
  union {
    uint64_t word;
    struct {
      char tag;
      int number;
    } parts;
  } value;
  HIDDEN(&value)->parts.tag = 0;
  value.parts.number = 0;
  if (HIDDEN(&value)->word) // use
    yes();
}
