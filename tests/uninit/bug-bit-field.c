#include "common.h"

struct flags {
  unsigned first : 1, second : 1, rest : 30;
};

int main(void) {
  struct flags *flags = hidden(malloc(sizeof *flags));
  flags->first = 1;
  flags->rest = 0;
  if (HIDDEN(flags)->second) // use
    yes();
}
