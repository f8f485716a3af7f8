// Reads a temporary after its full expression, and a lambda's capture after its scope.
// expect: stack-use-after-scope
// variants: 2
#include "cases.h"

OPAQUE static const long &same(const long &value) { return value; }
int main(int argc, char **) {
  const long *dangling = &same(argc + 1L);
  if (argc > 1) {
    long captured = argc;
    dangling = [&] { return &same(captured); }();
  }
  return *dangling == 77; // BUG
}
