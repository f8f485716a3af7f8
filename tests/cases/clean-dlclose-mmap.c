// Unloads a checked library and maps fresh memory where its globals were.
// expect: clean
// library: checked
#ifdef LIBRARY
char first[13] = "first", second[100] = "second";
#else
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

int main(void) {
  void *library = dlopen("./libcase.so", RTLD_NOW);
  if (!library) return 1;
  char *first = dlsym(library, "first");
  if (first[4] != 't') return 1;
  void *page = (void *)((uintptr_t)first & -4096);
  dlclose(library);
  volatile char *fresh =
      mmap(page, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fresh == MAP_FAILED) return 1;
  for (int i = 0; i < 4096; i++)
    if (fresh[i]++ != 0) return 1;
  return 0;
}
#endif
