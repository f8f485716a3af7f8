// An ifunc resolver and a preinit function use arrays and the heap before any constructor has run.
// expect: clean
// not-in: shadow
// asan: fails, it has no shadow yet
#include "cases.h"

static int answer(void) { return 42; }
static void *resolve(void) {
  char features[13];
  fill(features, sizeof features);
  return answer;
}
int chosen(void) __attribute__((ifunc("resolve")));

static char *early;
static void prepare(void) { nest(2, sweep), fill(early = malloc(13), 13); }
__attribute__((section(".preinit_array"), used)) static void (*entry)(void) = prepare;

int main(void) {
  free(early);
  return chosen() != 42;
}
