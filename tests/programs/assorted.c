// A harness with a finding of each kind, chosen by the first byte. The ids of the first release
// that tests/test_triage_engines.py knows depend on the lines of `poke` and of the direct overflow.
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink;
static void *volatile kept;

static APART void poke(void) {
  volatile char *block = malloc(13);
  block[13 + sink] = 0; // poke
  free((void *)block);
}

static APART void peek(void) {
  volatile char *volatile block = malloc(8);
  free((void *)block);
  (void)*block; // peek
}

static APART void step(int by) { sink = by * 3 % 7; }

static APART void spin(int by) {
  for (;;) {
    step(by);
    if (sink > 5) step(by + 1);
  }
}

static APART void twirl(void) {
  for (;;) sink = 0;
}

static APART void hoard(size_t megabytes) {
  for (size_t i = 0; i < megabytes; i++) {
    void **block = memset(malloc(1 << 20), 1, 1 << 20); // hoard
    *block = kept;
    kept = block;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size && getenv("EMPTY_FAILS")) poke();
  if (!size) return 0;
  volatile char *block;
  switch (data[0]) {
  case 'A': poke(); break;
  case 'B': peek(); break;
  case 'C': poke(), peek(); break;
  case 'D':
    block = malloc(3);
    block[3 + sink] = 0; // direct
    break;
  case 'E': poke(), twirl(); break;
  case 'G': hoard(200); break;
  case 'H': spin(data[size - 1]); break;
  case 'I': size > 1 && data[1] == '!' ? twirl() : spin(1); break;
  case 'L': kept = malloc(100), kept = NULL; break; // leak
  case 'M': free(kept = malloc(3UL << 30)); break;  // request
  case 'N': *(volatile char *)kept = 0; break;      // null
  case 'S': usleep(150 * 1000); break;
  case 'T': usleep(150 * 1000), peek(); break;
  case 'V': memchr(data, '!', size) ? poke() : twirl(); break;
  case 'X': exit(1); // exit
  case '+': sink = INT_MAX - 1 + data[0]; break;
  case '<': sink = 1 << data[0]; break;
  case '/': sink = 1 / (data[0] - '/'); break;
  }
  sink = 0; // no tail call
  return 0;
}
