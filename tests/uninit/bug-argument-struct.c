#include "common.h"

struct pair {
  int first, second;
};

APART static void judge(struct pair pair) {
  if (pair.second) // use
    yes();
}

int main(void) {
  struct pair pair;
  HIDDEN(&pair)->first = 1;
  judge(pair);
}
