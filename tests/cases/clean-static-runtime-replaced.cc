// With a static C++ library, all forms still lead to the two operators that the program replaces.
// expect: clean
// flags: -static-libstdc++
#include <cstdlib>
#include <new>
#include <string>
static volatile int made, live;
__attribute__((noipa)) void *operator new(size_t size) {
  if (size > 1000) throw std::bad_alloc();
  made++, live++;
  return static_cast<char *>(malloc(size + 16)) + 16;
}
__attribute__((noipa)) void operator delete(void *block) noexcept {
  live--;
  free(static_cast<char *>(block) - 16);
}
struct alignas(64) Wide {
  char byte;
};
template <typename T> T *hidden(T *volatile pointer) { return pointer; }
int main() {
  delete hidden(new int);
  delete[] hidden(new int[3]);
  delete[] hidden(new (std::nothrow) int[3]);
  delete[] hidden(new Wide[2]);
  return made != 3 || live != 0 || hidden(new (std::nothrow) char[2000]);
}
