// Pointers that were computed from an object of known size, and land in another.
// expect: heap-buffer-overflow|stack-buffer-overflow|global-buffer-overflow
// variants: 6
// asan: fails
#include "cases.h"
#include <array>
#include <cstring>
struct Large {
  char padding[4096];
  int far;
};
static thread_local char line[20];
int main(int argc, char **) {
  char *fresh = new char[24], *copy = strdup(hide("text")), small[16] = "";
  hide(calloc(1, 16000)), hide(small);
  long far = 4000 + argc;
  std::array<int, 4> local = {};
  hide(&local);
  switch (argc) {
  case 1: return fresh[far];                                     // BUG
  case 2: return copy[far];                                      // BUG
  case 3: return reinterpret_cast<volatile Large *>(fresh)->far; // BUG
  case 4: return local[far / 100];                               // BUG
  case 5: return "literal"[far];                                 // BUG
  case 6:
    for (volatile char *at = small; at < small + far; at += 2000 + argc) *at = 0; // BUG
  }
}
