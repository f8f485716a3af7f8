// Stands in for the runtime, to show what is asked in front of each loop, and whether the loop then
// probes. All of the memory holds marks, so each probe calls the slow path.
#include "../cases/cases.h"

#include <string.h>

long probes, questions;
char *asked[2];
__asm__(".pushsection .text\n.globl __rt1__rettoken_slow, __rt1__rettoken_clean\n"
        "__rt1__rettoken_slow: incq probes(%rip); mov -8(%rsp), %r11; ret\n"
        "__rt1__rettoken_clean: incq questions(%rip)\n"
        "mov %rax, asked(%rip); mov %rdx, asked+8(%rip); mov $1, %eax; ret\n.popsection");

struct pair {
  int key, value;
};

OPAQUE static int up(const int *cells, unsigned count) {
  int sum = 0;
  for (unsigned i = 0; i < count; i++) sum ^= cells[i];
  return sum;
}
OPAQUE static int down(const char *bytes, size_t count) {
  int sum = 0;
  while (count--) sum += bytes[count];
  return sum;
}
OPAQUE static int pairs(const struct pair *at, const struct pair *end) {
  int sum = 0;
  for (; at != end; at++) sum ^= at->key ^ at->value;
  return sum;
}
OPAQUE static int asserting(const int *cells, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    if (!cells[i]) abort();
    sum ^= cells[i];
  }
  return sum;
}
OPAQUE static int search(const int *cells, int count) {
  for (int i = 0; i < count; i++)
    if (!cells[i]) return i;
  return -1;
}
OPAQUE static int calling(const int *cells, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum ^= cells[i] ^ !hide(cells);
  return sum;
}

__attribute__((no_sanitize_address)) static void show(const char *name, const void *start) {
  printf("%s: %ld probes", name, probes);
  if (questions) printf(", asked %td to %td", asked[0] - (char *)start, asked[1] - (char *)start);
  putchar('\n');
  probes = questions = 0;
}

int main(void) {
  void *memory = memset(malloc(1000), 0xf7, 1000);
  up(memory, 100), show("up", memory);
  up(memory, 5), show("short", memory);
  down(memory, 100), show("down", memory);
  pairs(memory, (struct pair *)memory + 100), show("pairs", memory);
  asserting(memory, 100), show("asserting", memory);
  search(memory, 100), show("search", memory);
  calling(memory, 100), show("calling", memory);
  return 0;
}
