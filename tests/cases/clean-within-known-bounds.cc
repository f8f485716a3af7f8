// Idioms that come close to a bound which the compiler knows.
// expect: clean
#include "cases.h"
#include <array>
#include <cstddef>
#include <cstring>
#include <unistd.h>
struct Header {
  char magic[4];
  int size;
  char tag[4], zero;
  short run[3];
  long tail;
};
struct Message {
  struct {
    int kind;
    char data[4];
  } head;
  char room[64];
};

// A pool's item has its size before it.
__attribute__((noipa, malloc, alloc_size(1))) static void *from_pool(size_t size) {
  static size_t pool[64];
  pool[0] = size;
  return pool + 1;
}

// Moves to a larger buffer, and takes its cursor along before it frees the old one.
OPAQUE static int grow(long used) {
  char *old = (char *)calloc(1, 64), *cursor = old + used, *larger = (char *)calloc(1, 128);
  memcpy(larger, old, used);
  cursor += hide(larger) - old;
  int found = *(volatile char *)cursor;
  free(old);
  return found;
}

// The pointer belongs to the block of the round before.
OPAQUE static int chain(int count) {
  volatile char *last = nullptr;
  int sum = 0;
  for (int i = 0; i < count; i++) {
    char *block = (char *)calloc(1, 40);
    if (last) sum += last[i];
    last = block;
  }
  return sum;
}

int main(int argc, char **) {
  Header a = {"abc"}, b;
  int pair[2];
  memset(a.run, 0, sizeof a - offsetof(Header, run));
  memcpy(b.magic, a.magic, sizeof a);
  CHECK(pipe(pair) == 0 && write(pair[1], a.magic, 8) == 8 && read(pair[0], b.magic, 8) == 8);
  CHECK(write(pair[1], "ab", 2) == 2 && read(pair[0], b.magic, 5 + argc) == 2);
  memcpy(a.tag, hide("full"), 4);
  CHECK(strlen(a.tag) == 4 && snprintf(b.tag, 7 + argc, "%d", argc) == 1);
  memcpy(b.tag + 3 + argc, a.tag, argc - 1);
  memcpy(hide(&a), pair + 1000 * argc, argc - 1);
  volatile Message message;
  message.head.data[20 + argc] = 1;
  std::array<int, 4> numbers = {};
  CHECK(&numbers[3 + argc] - &numbers[0] == 4);
  volatile int *from_one = pair - 1;
  from_one[1 + argc] = 0;
  return ((volatile size_t *)from_pool(24))[-argc] != 24 || grow(8 + argc) || chain(8 + argc);
}
