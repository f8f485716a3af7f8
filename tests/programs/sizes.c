// sizes heap|freed|stack|global SIZE over|under read|write
// Touches the last or first byte of an object, says so, and then touches the byte next to it.
// For `freed` it touches the same byte again after free.
#include "../cases/cases.h"
#include <string.h>
#include <unistd.h>

static int over, writes, frees;

OPAQUE static void probe(volatile char *object, int size) {
  volatile char *at = over ? object + size - 1 : object;
  writes ? *at = 1 : *at;
  CHECK(write(STDOUT_FILENO, "legal", 5) == 5);
  if (frees) free((void *)object);
  if (!frees) at += over ? 1 : -1;
  writes ? *at = 1 : *at;
}

#define EIGHT(F, n) F(n, 1) F(n, 2) F(n, 3) F(n, 4) F(n, 5) F(n, 6) F(n, 7) F(n, 8)
#define ALL(F) EIGHT(F, 0) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) MORE(F)
#define MORE(F) EIGHT(F, 4) EIGHT(F, 5) EIGHT(F, 6) EIGHT(F, 7)
#define DEFINE(n, m)                                                                               \
  static char global##n##m[8 * n + m];                                                             \
  static void stack##n##m(void) {                                                                  \
    char local[8 * n + m];                                                                         \
    probe(local, sizeof local);                                                                    \
  }
#define ROW(n, m) {global##n##m, stack##n##m},

ALL(DEFINE)
static const struct {
  char *global;
  void (*stack)(void);
} objects[] = {ALL(ROW)};

int main(int argc, char **argv) {
  int size = atoi(argv[2]);
  frees = !strcmp(argv[1], "freed");
  over = !strcmp(argv[3], "over");
  writes = !strcmp(argv[4], "write");
  if (!strcmp(argv[1], "stack"))
    objects[size - 1].stack();
  else
    probe(!strcmp(argv[1], "global") ? objects[size - 1].global : malloc(size), size);
  return 0;
}
