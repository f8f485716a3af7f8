// Makes the errors that the letters of its input name, one after another, and prints "end". With
// -DHARNESS it is a libFuzzer harness.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noipa)) static

static volatile size_t zero;
static volatile char sink;
static char global[13];
APART char *hidden(void *pointer) { return static_cast<char *>(pointer); }

namespace shallow {

APART void peek(const char *at) { sink = *at; } // peek
APART void poke(char *at, int value) { *at = static_cast<char>(value); }
APART void smear(char *from, size_t size) {
  for (size_t i = 0; i < size; i++) static_cast<volatile char *>(from)[i] = static_cast<char>(i);
}
APART void copy(char *to, size_t size) { sink = *hidden(memset(to, 'x', size + zero)); }
APART void overlap(char *text) { sink = *hidden(memcpy(text, hidden(text + 1), 4 + zero)); }
APART void release(void *block) { free(block), sink = 0; }
APART void member() {
  struct {
    char name[4], rest[12];
  } record = {};
  record.name[zero + 6] = 1;
  sink = *hidden(&record);
}
APART void sized() {
  volatile char *block = static_cast<char *>(malloc(8));
  block[zero + 9] = 1;
  free(const_cast<char *>(block));
}
APART void far() {
  volatile char *block = static_cast<char *>(malloc(8));
  sink = block[zero + 200];
  free(const_cast<char *>(block));
}
APART void check(bool good) { assert(good); }
APART void element(std::vector<char> &items) { items.at(0) = items.data()[items.capacity()]; }
template <typename T> APART T generic(const T *at) { return *at; }
__attribute__((always_inline)) static inline void inlined(const char *at) { sink = *at; }

} // namespace shallow

APART void deep(const char *at) { sink = *at; } // deep

APART void outer(const char *at) {
  shallow::inlined(at);
  sink = 0;
}

// Whatever is written over the start of a redzone, the object's own last bytes stay good.
static void poke_all(char *object, size_t size, size_t distance) {
  for (int value = 0; value < 256; value++) {
    shallow::poke(object + distance, value);
    deep(object + size - 1);
  }
}

// Runs over redzones and headers. Afterwards each block must still be known, with its size.
static void trample(size_t size, size_t beyond, bool by_libc) {
  char *blocks[8];
  for (char *&block : blocks) block = hidden(malloc(size));
  (by_libc ? shallow::copy : shallow::smear)(blocks[2], size + beyond);
  shallow::smear(blocks[6] - 16, 16);
  for (char *&block : blocks) {
    deep(block + size - 1);
    free(hidden(realloc(block, size + 1)));
  }
}

static void act(char letter) {
  char local[13] = "", *block = hidden(malloc(8));
  switch (letter) {
  case 'r': shallow::peek(block + 8); break;
  case 'w': shallow::poke(block + 8, 1); break;
  case 'c': shallow::copy(block, 12); break;
  case 'o': shallow::overlap(block); break;
  case 'm': shallow::member(); break;
  case 'b': shallow::sized(); break;
  case 'B': shallow::far(); break;
  case 'f': shallow::release(block + 1); break;
  case 'n': shallow::release(new char[3]); break;
  case 'i': outer(block + 8); break;
  case 't': sink = shallow::generic(block + 8); break;
  case 'v': {
    std::vector<char> items(8);
    shallow::element(items);
    break;
  }
  case '2': free(hidden(block)), shallow::release(block); return;
  case 'u':
  case 'U': {
    size_t size = letter == 'u' ? 100 : 1 << 20;
    char *freed = hidden(malloc(size));
    free(hidden(freed));
    shallow::poke(freed + size / 2, 1);
    shallow::copy(freed, size);
    break;
  }
  case 'p': {
    char *odd = hidden(malloc(13));
    for (char *object : {odd, hidden(global), hidden(local)}) poke_all(object, 13, 16);
    free(odd);
    break;
  }
  case 'T':
    for (size_t size : {1, 8, 29, 480, 5000, 100000})
      for (bool by_libc : {false, true}) trample(size, 150, by_libc);
    break;
  case 'A': // uses up the nursery, so that later blocks come from the arena
    for (int i = 0; i < 10000; i++) free(hidden(malloc(1000)));
    break;
  case 'S': shallow::smear(hidden(local), 4000); break;
  case '0': shallow::peek(hidden(nullptr)); break;
  case '!': shallow::check(false); break;
  case 'D': deep(block + 8); break;
  case 'W': shallow::poke(block + 8, 1), deep(block + 8); break;
  case 'G': shallow::poke(hidden(global) + 16, 1), deep(hidden(global) + 16); break;
  }
  free(block);
}

static void act_on(const char *letters, size_t count) {
  for (size_t i = 0; i < count; i++) act(letters[i]);
  dprintf(1, "end\n");
}

#ifdef HARNESS
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  act_on(data, size);
  return 0;
}
#else
int main(int argc, char **argv) {
  char input[64];
  if (argc > 1)
    act_on(argv[1], strlen(argv[1]));
  else
    act_on(input, read(0, input, sizeof input));
}
#endif
