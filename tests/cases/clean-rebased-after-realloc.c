// Moves its cursors by the distance that realloc moved their buffer.
// expect: clean
#include <stdint.h>
#include <stdlib.h>
struct text {
  char *start, *mark, *cursor;
};
__attribute__((noipa)) static void grow(struct text *text, size_t size) {
  uintptr_t old = (uintptr_t)text->start;
  text->start = realloc(text->start, size);
  long moved = (uintptr_t)text->start - old;
  text->mark += moved, text->cursor += moved;
  *text->mark = *text->cursor = 'x';
}
int main(void) {
  char *start = malloc(16);
  struct text text = {start, start, start + 5};
  for (size_t size = 32; size < 1 << 20; size *= 2) grow(&text, size);
  return text.start[0] != 'x';
}
