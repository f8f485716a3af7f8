// The program replaces only the basic operator new and delete; every other form must reach them.
// expect: clean
// asan: fails, its own array and sized forms bypass the replacement
#include "cases.h"
#include <new>

static int live, made;
void *operator new(std::size_t size) { return live++, made++, (char *)malloc(size + 16) + 16; }
void operator delete(void *block) noexcept { live--, free(hide(block) - 16); }

int main() {
  int before = made, held = live;
  delete (long *)hide(new long);
  delete[] hide(new char[5]);
  delete (long *)hide(new (std::nothrow) long);
  delete[] hide(new (std::nothrow) char[5]);
  CHECK(made == before + 4 && live == held);
}
