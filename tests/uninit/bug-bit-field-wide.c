#include "common.h"

struct header {
  unsigned version : 4, length : 11;
};

int main(void) {
  struct header header;
  HIDDEN(&header)->version = 4;
  if (HIDDEN(&header)->length > 100) // use
    yes();
}
