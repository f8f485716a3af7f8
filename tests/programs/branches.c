// Takes one of 64 branches in the program, in a linked library or in one that it opens.
// Built three times: with -DENTRY=linked and -DENTRY=opened as libraries, and as the program.
#include "../cases/cases.h"
#include <dlfcn.h>

#define BRANCH(n)                                                                                  \
  if (choice == (n)) sink += (n);
#define BRANCH4(n) BRANCH(4 * (n)) BRANCH(4 * (n) + 1) BRANCH(4 * (n) + 2) BRANCH(4 * (n) + 3)
#define BRANCH16(n) BRANCH4(4 * (n)) BRANCH4(4 * (n) + 1) BRANCH4(4 * (n) + 2) BRANCH4(4 * (n) + 3)

static volatile int sink;
OPAQUE static void branch(volatile int choice) { BRANCH16(0) BRANCH16(1) BRANCH16(2) BRANCH16(3); }

#ifdef ENTRY
void ENTRY(int choice) { branch(choice); }
#else
void linked(int choice);

// branches LIBRARY early|late: opens the library before or after reading the input.
int main(int argc, char **argv) {
  void *library = *argv[2] == 'e' ? dlopen(argv[1], RTLD_NOW) : NULL;
  int module = getchar(), choice = getchar();
  if (module == 0) branch(choice);
  if (module == 1) linked(choice);
  if (module == 2) ((void (*)(int))dlsym(library ?: dlopen(argv[1], RTLD_NOW), "opened"))(choice);
  return 0;
}
#endif
