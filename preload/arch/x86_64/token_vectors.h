/* Loops that write, compare and search for tokens with vector instructions: SSE2, or AVX2 where the
 * processor has it. poison/vector.c includes this file, and the rest of the runtime calls that.
 *
 * All ranges are whole words. `origin` is the token that address 0 would hold, from which that of
 * any other word follows; see rettoken-abi.h. */
#ifndef RETTOKEN_ARCH_X86_64_TOKEN_VECTORS_H
#define RETTOKEN_ARCH_X86_64_TOKEN_VECTORS_H

#include "arch/x86_64/cpu.h"
#include "common/range.h"
#include "rettoken-abi.h"

#include <immintrin.h>

typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
typedef uint64_t quad __attribute__((vector_size(32), aligned(8), may_alias));

#define AVX2 __attribute__((target("avx2")))
#define STEP ((uint64_t)8 << RETTOKEN_ADDRESS_SHIFT) /* from one word's token to the next's */

/* The range must hold at least one vector. The last store may overlap the one before. */
#define DEFINE_FILL(attributes, name, vector, ...)                                                 \
  attributes CLEARS_REGISTERS static void name(uintptr_t start, uintptr_t end, uint64_t origin) {  \
    const vector lanes = {__VA_ARGS__};                                                            \
    uintptr_t last = end - sizeof(vector);                                                         \
    vector tokens = lanes + (origin + (start << RETTOKEN_ADDRESS_SHIFT));                          \
    for (; start < last; start += sizeof(vector), tokens += sizeof(vector) / 8 * STEP)             \
      *(vector *)start = tokens;                                                                   \
    *(vector *)last = lanes + (origin + (last << RETTOKEN_ADDRESS_SHIFT));                         \
  }
DEFINE_FILL(, fill_sse2, pair, 0, STEP)
DEFINE_FILL(AVX2, fill_avx2, quad, 0, STEP, 2 * STEP, 3 * STEP)

/* Makes tokens of a range. Returns false, having written nothing, if it has fewer than two words.
 */
static inline bool vectors_write_tokens(uintptr_t start, uintptr_t end, uint64_t origin) {
  if (end - start >= sizeof(quad) && cpu_has_avx2)
    fill_avx2(start, end, origin);
  else if (end - start >= sizeof(pair))
    fill_sse2(start, end, origin);
  else
    return false;
  return true;
}

/* Returns an address up to which the range holds intact tokens. The caller compares the rest. */
static inline uintptr_t vectors_skip_tokens(uintptr_t start, uintptr_t end, uint64_t origin) {
  uintptr_t word = start;
  pair tokens = (pair){0, STEP} + (origin + (start << RETTOKEN_ADDRESS_SHIFT)), damage = {0, 0};
  for (; word + sizeof(pair) <= end; word += sizeof(pair), tokens += 2 * STEP)
    damage |= *(pair *)word ^ tokens;
  return damage[0] | damage[1] ? start : word;
}

/* Each returns a bit for every byte of an aligned vector that is the mark on top of a word. */
static inline uint32_t marks_sse2(uintptr_t at) {
  __m128i equal = _mm_cmpeq_epi8(*(const __m128i *)at, _mm_set1_epi8((char)RETTOKEN_MARK));
  return _mm_movemask_epi8(equal) & 0x8080;
}
AVX2 static inline __m256i equal_avx2(uintptr_t at) {
  return _mm256_cmpeq_epi8(*(const __m256i *)at, _mm256_set1_epi8((char)RETTOKEN_MARK));
}
AVX2 static inline uint32_t marks_avx2(uintptr_t at) {
  return _mm256_movemask_epi8(equal_avx2(at)) & 0x80808080;
}

/* Each moves `at` past whole groups of vectors without a mark. */
static inline uintptr_t skip_sse2(uintptr_t at, uintptr_t end) {
  (void)end;
  return at;
}
AVX2 static inline uintptr_t skip_avx2(uintptr_t at, uintptr_t end) {
  /* A group stays in one page: the next may be missing, with poison before it. */
  for (; at % 128 == 0 && at + 128 < end; at += 128) {
    __m256i any = equal_avx2(at) | equal_avx2(at + 32) | equal_avx2(at + 64) | equal_avx2(at + 96);
    if (_mm256_movemask_epi8(any) & 0x80808080) break;
  }
  return at;
}

/* Aligned loads never cross into a page that the range does not touch. */
#define DEFINE_SEARCH(attributes, name, width, marks, skip)                                        \
  attributes CLEARS_REGISTERS static uintptr_t name(uintptr_t start, uintptr_t end) {              \
    uintptr_t at = align_down(start, width);                                                       \
    uint32_t found = marks(at) & UINT32_MAX << (start - at);                                       \
    while (!found) {                                                                               \
      if ((at += (width)) >= end) return end;                                                      \
      found = marks(at = skip(at, end));                                                           \
    }                                                                                              \
    return lesser(at + __builtin_ctz(found) - 7, end);                                             \
  }
DEFINE_SEARCH(, search_sse2, 16, marks_sse2, skip_sse2)
DEFINE_SEARCH(AVX2, search_avx2, 32, marks_avx2, skip_avx2)

/* The first word with the mark on top, or `end`. The range must not be empty. */
static inline uintptr_t vectors_find_mark(uintptr_t start, uintptr_t end) {
  return cpu_has_avx2 ? search_avx2(start, end) : search_sse2(start, end);
}

#endif
