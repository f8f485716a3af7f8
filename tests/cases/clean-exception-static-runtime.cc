// With the C++ runtime linked in, no throw passes through a symbol that could be interposed.
// expect: clean
// flags: -static-libstdc++ -static-libgcc
// variants: 4
// asan: fails, it misses a throw from inside the library
#include "cases.h"
#include <exception>
#include <locale>

static void direct() { throw 1; }
static void from_library() { std::locale("no such locale"); }
static void from_pointer() { std::rethrow_exception(std::make_exception_ptr(1)); }
static void again() {
  try {
    nest(3, direct);
  } catch (...) {
    sweep();
    throw;
  }
}

int main(int argc, char **) {
  static void (*const throwers[])() = {direct, from_library, from_pointer, again};
  try {
    nest(8, throwers[argc - 1]);
  } catch (...) {
    sweep();
    return 0;
  }
  return 1;
}
