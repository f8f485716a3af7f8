// An impossible new calls the handler until there is none, then throws or returns null.
// expect: clean
// asan: fails, it reports the size
#include "cases.h"
#include <new>

static volatile size_t huge = size_t(1) << 60;
static int calls;
static void handler() {
  if (++calls % 3 == 0) std::set_new_handler(nullptr);
}
static bool throws(void (*allocate)()) {
  std::set_new_handler(handler);
  try {
    nest(2, allocate);
  } catch (const std::bad_alloc &) {
    return sweep(), true;
  }
  return false;
}

int main() {
  CHECK(throws([] { hide(operator new(huge)); }) && calls == 3);
  CHECK(throws([] { hide(operator new[](huge, std::align_val_t(64))); }) && calls == 6);
  CHECK(!hide(operator new(huge, std::nothrow)));
  std::set_new_handler([] { throw std::bad_alloc(); });
  CHECK(!hide(operator new[](huge, std::nothrow)));
}
