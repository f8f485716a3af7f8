// A plain library catches what crossed checked frames; destructors use the stack on the way.
// expect: clean
// library: plain
// link: yes
#include "cases.h"
void attempt(void (*body)(), void (*after)());

#ifdef LIBRARY
struct Finally {
  void (*action)();
  ~Finally() { action(); }
};
void attempt(void (*body)(), void (*after)()) {
  try {
    Finally finally{after};
    body();
  } catch (...) {
    after();
  }
}
#else
struct Sweeper {
  ~Sweeper() { sweep(); }
};
static void fail() { throw 1; }
static void guarded() {
  Sweeper sweeper;
  nest(4, fail);
}
int main() {
  attempt([] { nest(4, guarded); }, sweep);
}
#endif
