// A length is clamped to a constant that takes in the next member too.
// expect: intra-object-overflow
// variants: 2
// asan: fails
#include "cases.h"
#include <string.h>
struct record {
  char name[8], after[8];
  int end;
};
__attribute__((noipa)) static void clamp_variable(struct record *r, const char *text) {
  size_t size = strlen(text);
  if (size > 16) size = 16;
  memset(r->name, 'x', size); // BUG
}
__attribute__((noipa)) static void clamp_parameter(struct record *r, size_t size) {
  if (size > 16) size = 16;
  memset(r->name, 'x', size); // BUG
}
int main(int argc, char **argv) {
  struct record r;
  if (argc == 1) clamp_variable(&r, "twelve bytes");
  if (argc == 2) clamp_parameter(&r, 12);
}
