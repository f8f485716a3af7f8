#include "common.h"

union value {
  char small;
  long large;
};

int main(void) {
  union value from, to;
  HIDDEN(&from)->small = 1;
  *HIDDEN(&to) = from;
  if (to.small) yes();
}
