// Clears and copies a run of members from an array, with a constant length that has a name.
// expect: clean
#include <stddef.h>
#include <string.h>
struct state {
  int keep;
  char name[8];
  int counts[4];
  long total;
  int end;
};
__attribute__((noipa)) static void restart(struct state *to, const struct state *from) {
  size_t rest = sizeof *to - offsetof(struct state, name);
  const int run = offsetof(struct state, end) - offsetof(struct state, counts);
  memset(to->name, 0, rest);
  memcpy(to->counts, from->counts, run);
}
int main(void) {
  struct state a = {.keep = 1, .end = 2}, b = {.total = 3};
  restart(&a, &b);
  return a.keep != 1 || a.total != 3 || a.end != 0;
}
