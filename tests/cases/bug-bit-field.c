// Reads and writes bit-fields that lie past a truncated block.
// expect: heap-buffer-overflow
// variants: 3
#include "cases.h"

struct Header {
  int id;
  unsigned low : 3, high : 20;
};
struct __attribute__((packed)) Packed {
  char tag;
  unsigned long skew : 4, wide : 50;
};
int main(int argc, char **argv) {
  if (argc == 1) ((struct Header *)hide(malloc(4)))->low = 1;             // BUG
  if (argc == 2) return ((struct Header *)hide(malloc(6)))->high == 1234; // BUG
  if (argc == 3) ((struct Packed *)hide(malloc(7)))->wide = 1;            // BUG
  return 0;
}
