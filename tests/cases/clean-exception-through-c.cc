// Exceptions cross checked frames that were compiled without exception support, and libc's qsort.
// expect: clean
// library: checked
// link: yes
#ifdef LIBRARY
#pragma GCC optimize("no-exceptions")
#include "cases.h"
void call_through_c(void (*callback)(void)) { nest(8, callback); }
#else
#include "cases.h"
void call_through_c(void (*callback)(void));

static void fail() { throw 1; }
static int compare(const void *, const void *) { return call_through_c(fail), 0; }
static void sort() {
  int pair[2] = {};
  qsort(pair, 2, sizeof *pair, compare);
}
int main() {
  try {
    call_through_c(sort);
  } catch (int) {
    sweep();
    return 0;
  }
  return 1;
}
#endif
