// Probes of one object share their work. Each must still see its own bytes, wherever it starts.
// expect: heap-buffer-overflow
// variants: 5
// not-in: shadow
#include "cases.h"

struct value {
  long number;
  char tag;
};
struct rows {
  int first[4], second[4];
};

OPAQUE static long number_after_tag(const struct value *value) {
  if (value->tag) return 0;
  return value->number; // BUG
}
OPAQUE static long tag_after_number(const struct value *value) {
  if (value->number) return 0;
  return value->tag; // BUG
}
OPAQUE static int both_rows(const struct rows *rows, int i) {
  if (rows->first[i]) return 0;
  return rows->second[i]; // BUG
}
OPAQUE static long load(const long *word) {
  return *word; // BUG
}
OPAQUE static long previous(const long *word) {
  if (word[0]) return 0;
  return word[-1]; // BUG
}

int main(int argc, char **argv) {
  char *block = hide(calloc(27, 1));
  switch (argc) {
  case 1: return (int)number_after_tag((struct value *)(block - 8));
  case 2: return (int)tag_after_number((struct value *)(block + 19));
  case 3: return both_rows((struct rows *)block, 2);
  case 4: return (int)load((long *)(block - 1));
  default: return (int)previous((long *)block);
  }
}
