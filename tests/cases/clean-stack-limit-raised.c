// Raises its own stack limit, as compilers do, and then recurses past the old one.
// expect: clean
#include "cases.h"
#include <sys/resource.h>

OPAQUE static int descend(int depth) {
  char frame[1 << 16];
  *hide(frame) = 1;
  return depth ? descend(depth - 1) + *hide(frame) : 0;
}
int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = 64 << 20;
  if (setrlimit(RLIMIT_STACK, &limit)) return 0; // the hard limit is lower
  return descend(640) != 640;
}
