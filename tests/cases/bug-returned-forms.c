// The ways in which a pointer to a local outlives its function, and is then used.
// expect: stack-use-after-return
// variants: 12
// not-in: tree shadow
#include "cases.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

static char *volatile kept;
static jmp_buf back;
struct view {
  char *start;
  long sizes[3];
};

OPAQUE static void keep(void *pointer) { kept = pointer; }
OPAQUE static char *small(void) {
  char text[13] = "local";
  return hide(text);
}
OPAQUE static void parameter(long value) { keep(&value); }
OPAQUE static uintptr_t as_integer(void) {
  int value = 1;
  return (uintptr_t)&value;
}
OPAQUE static struct view in_structure(void) {
  char text[9] = "a:b";
  return (struct view){strchr(hide(text), ':')};
}
OPAQUE static void large(void) {
  char text[40000];
  keep(text);
}
OPAQUE static void aligned(void) {
  _Alignas(256) char text[8];
  keep(text);
  CHECK((uintptr_t)kept % 256 == 0);
}
OPAQUE static void again(int use) {
  int value = 1;
  if (use) *kept = 1; // BUG
  keep(&value);
}
OPAQUE static void descend(int depth) {
  char text[8];
  keep(text);
  if (depth) descend(depth - 1);
  fill(text, sizeof text);
}
OPAQUE static void maybe_jump(int jump) {
  char text[2000];
  keep(text);
  if (jump) longjmp(back, 1);
}
static void *in_thread(void *unused) { return small(); }

int main(int argc, char **argv) {
  pthread_t thread;
  switch (argc) {
  case 1: kept = small(); break;
  case 2: parameter(1); break;
  case 3: kept = (char *)as_integer(); break;
  case 4: kept = in_structure().start; break;
  case 5: large(), kept += 39999; break;
  case 6: aligned(); break;
  case 7: again(0), again(1); return 0;
  case 8: descend(300); break;
  case 9: return (int)strlen(small()); // BUG
  case 10:
    kept = small();
    for (int i = 0; i < 100000; i++) nest(0, (void (*)(void))small);
    break;
  case 11:
    for (volatile int i = 0; i < 1000; i++)
      if (!setjmp(back)) maybe_jump(1);
    maybe_jump(0);
    break;
  case 12:
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, (void **)&kept);
    break;
  }
  return *kept; // BUG
}
