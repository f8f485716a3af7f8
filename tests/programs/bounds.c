// bounds CASE: leaves an array for memory that no redzone guards.
#include "../cases/cases.h"
#include <string.h>

#define NO_BOUNDS __attribute__((rettoken_no_bounds))

static volatile int one = 1, sink;
static struct wheel {
  float angles[12];
  int count;
} wheel;
typedef struct {
  char name[8], home[40];
} user;

OPAQUE static void member(void) { wheel.angles[11 + one] = 1; }
OPAQUE static void text(void) {
  strcpy(((user *)hide(malloc(sizeof(user))))->name, hide("eleven char"));
}
OPAQUE static void far(void) {
  static int table[16];
  sink = table[(int *)hide(&wheel) - (int *)hide(table)];
}

OPAQUE NO_BOUNDS static void exempt_function(void) { wheel.angles[11 + one] = 1; }
OPAQUE __attribute__((no_sanitize("bounds"))) static void exempt_no_sanitize(void) {
  wheel.angles[11 + one] = 1;
}
OPAQUE static void exempt_field(void) {
  static volatile struct { char first[4] NO_BOUNDS, second[4]; } pair;
  pair.first[3 + one] = 1;
}
OPAQUE static void exempt_type(void) {
  static volatile struct NO_BOUNDS { char first[4], second[4]; } pair;
  pair.first[3 + one] = 1;
}
NO_BOUNDS static inline __attribute__((always_inline)) int peek(const int *table, long index) {
  return table[index];
}
OPAQUE static void exempt_inlined(void) {
  static int table[16];
  sink = peek(table, (int *)hide(&wheel) - (int *)hide(table));
}

OPAQUE static int read_at(const char *block, long index) { return block[index]; }
OPAQUE static void loaded(void) {
  char *first = calloc(1, 32), *second = calloc(1, 32);
  sink = read_at(first, hide(second) - first);
}
OPAQUE static void run_of_members(void) { memset(wheel.angles, 0, sizeof wheel), hide(&wheel); }
OPAQUE static void single(void) {
  static volatile struct { char first[1], rest[7]; } marker;
  marker.first[one] = 1;
}

#define CASE(name)                                                                                 \
  if (!strcmp(argv[1], #name)) return name(), 0

int main(int argc, char **argv) {
  CASE(member);
  CASE(text);
  CASE(far);
  CASE(exempt_function);
  CASE(exempt_no_sanitize);
  CASE(exempt_field);
  CASE(exempt_type);
  CASE(exempt_inlined);
  CASE(loaded);
  CASE(run_of_members);
  CASE(single);
  return 2;
}
