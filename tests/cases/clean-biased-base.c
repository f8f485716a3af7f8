// As compressors do, keeps a base that lies before its buffer. Some bases fall on other blocks.
// expect: clean
#include <stdlib.h>
struct window {
  const char *base;
};
__attribute__((noipa)) static void slide(struct window *w, const char *data, long at) {
  w->base = data - at;
}
__attribute__((noipa)) static int byte_at(const struct window *w, long at) { return w->base[at]; }
int main(void) {
  for (int i = 0; i < 500; i++) {
    char *volatile earlier = calloc(1, 8 + i % 90);
  }
  char *data = calloc(1, 64);
  struct window window;
  int sum = 0;
  for (long at = 0; at < 40000; at++) slide(&window, data, at), sum += byte_at(&window, at + 5);
  return sum;
}
