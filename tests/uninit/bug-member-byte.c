#include "common.h"

struct flags {
  char first, second, third, fourth;
};

int main(void) {
  struct flags *flags = hidden(malloc(sizeof *flags));
  flags->first = flags->third = flags->fourth = 0;
  if (HIDDEN(flags)->second) // use
    yes();
}
