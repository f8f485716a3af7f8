// Wide and aggregate accesses end one byte past a block, or span the redzone between two objects.
// expect: heap-buffer-overflow
// variants: 9
// not-in: shadow
// asan: fails, it calls most of these an unknown crash
#include "cases.h"

typedef char Vector __attribute__((vector_size(64), aligned(1)));
typedef struct {
  char bytes[3];
} Odd;
typedef struct {
  char bytes[300];
} Large;
Large large;
Odd odd;
Vector vector;
OPAQUE static void take(Large value) {}
OPAQUE static Large give(void) { return large; }
#define SHORT(type) (*(type *)hide(malloc(sizeof(type) - 1)))

int main(int argc, char **argv) {
  char *first = malloc(40);
  for (int i = 0; i < 20; i++) hide(malloc(40));
  if (argc == 1) SHORT(__int128) = argc;        // BUG
  if (argc == 2) SHORT(_Complex double) = argc; // BUG
  if (argc == 3) vector = SHORT(Vector);        // BUG
  if (argc == 4) odd = SHORT(Odd);              // BUG
  if (argc == 5) large = SHORT(Large);          // BUG
  if (argc == 6) SHORT(Large) = (Large){0};     // BUG
  if (argc == 7) take(SHORT(Large));            // BUG
  if (argc == 8) SHORT(Large) = give();         // BUG
  if (argc == 9) large = *(Large *)hide(first); // BUG
  return 0;
}
