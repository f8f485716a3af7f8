// An unaligned 16-byte load through a builtin runs past a heap block.
// expect: heap-buffer-overflow
// asan: fails
// flags: -msse3
#include <immintrin.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  char *volatile text = calloc(20, 1);
  volatile __m128i got = _mm_lddqu_si128((__m128i *)(text + 8)); // BUG
  free(text);
  return 0;
}
