// A plain library overruns a block; free finds the damage.
// expect: heap-buffer-overflow
// library: plain
// link: yes
// variants: 3
// asan: fails, it sees only checked code
#include "cases.h"
void poke(char *at);

#ifdef LIBRARY
void poke(char *at) { *at = 'x'; }
#else
int main(int argc, char **argv) {
  char *block = malloc(argc == 1 ? 13 : 16);
  poke(block + (argc == 1 ? 13 : argc == 2 ? 16 : -1));
  free(block); // BUG
  return !hide("");
}
#endif
