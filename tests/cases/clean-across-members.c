// Clears and copies a run of members from the address of the first, and walks a matrix flat.
// expect: clean
#include <stddef.h>
#include <string.h>
struct state {
  int keep;
  int first;
  char name[6];
  long last;
  int cells[3][4];
  int after;
};
__attribute__((noipa)) static void restart(struct state *to, const struct state *from, int cells) {
  memset(&to->first, 0, sizeof *to - offsetof(struct state, first));
  memcpy(&to->first, &from->first, offsetof(struct state, cells) - offsetof(struct state, first));
  int *cell = &to->cells[0][0];
  for (int i = 0; i < cells; i++) cell[i] = i;
  for (char *at = to->name, *end = &to->name[cells / 2]; at != end; at++) *at = 'x';
}
int main(int argc, char **argv) {
  struct state a = {1}, b = {2};
  restart(&a, &b, 11 + argc);
  return a.cells[2][3] != 11;
}
