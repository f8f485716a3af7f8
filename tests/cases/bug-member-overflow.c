// Indexes one past an array member, into the next member.
// expect: intra-object-overflow|heap-buffer-overflow
// asan: fails
#include <stdlib.h>
struct wheel {
  float angles[12];
  int count;
};
int main(int argc, char **argv) {
  struct wheel *volatile w = calloc(1, sizeof *w);
  ((volatile struct wheel *)w)->angles[11 + argc] = 1; // BUG
  free(w);
  return 0;
}
