#include "common.h"

struct flags {
  unsigned first : 1, second : 1, unused : 9;
};

int main(void) {
  struct flags *flags = hidden(malloc(sizeof *flags));
  flags->first = 0;
  flags->second = 1;
  if (HIDDEN(flags)->first || flags->second) yes();
}
