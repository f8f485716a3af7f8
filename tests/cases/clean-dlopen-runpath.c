// Opens a library by its bare name, which only the program's RUNPATH can resolve.
// expect: clean
// flags: -Wl,--enable-new-dtags,-rpath,$ORIGIN
// library: checked
// asan: fails, its interceptor becomes the caller
#ifdef LIBRARY
char table[13] = {7};
#else
#include "cases.h"
#include <dlfcn.h>

int main(void) {
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(round ? "libcase.so" : "$ORIGIN/libcase.so", RTLD_NOW);
    CHECK(library);
    char *table = dlsym(library, "table");
    CHECK(table[0] == 7);
    fill(table, 13);
    CHECK(dlclose(library) == 0);
  }
  return 0;
}
#endif
