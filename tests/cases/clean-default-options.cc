// The program turns off a check with __asan_default_options.
// expect: clean
#include "cases.h"

extern "C" const char *__asan_default_options() {
  return "detect_leaks=0:alloc_dealloc_mismatch=0";
}
int main() { free(hide(new char[5])); }
