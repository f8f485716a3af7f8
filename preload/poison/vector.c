/* The loops over many words, once for SSE2 and once for AVX2. */
#include "base/process.h"
#include "poison/poison.h"

#include <immintrin.h>

typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
typedef uint64_t quad __attribute__((vector_size(32), aligned(8), may_alias));

#define AVX2 __attribute__((target("avx2")))
#define STEP ((uint64_t)8 << RETTOKEN_ADDRESS_SHIFT) /* from one word's token to the next's */

/* Ranges too short for a vector are left to the caller; the last store may overlap another. */
#define DEFINE_FILL(name, vector, ...)                                                             \
  CLEARS_REGISTERS static void name(uintptr_t start, uintptr_t end, unsigned tag) {                \
    const vector lanes = {__VA_ARGS__};                                                            \
    uintptr_t last = end - sizeof(vector);                                                         \
    vector tokens = lanes + token_for(start, tag);                                                 \
    for (; start < last; start += sizeof(vector), tokens += sizeof(vector) / 8 * STEP)             \
      *(vector *)start = tokens;                                                                   \
    *(vector *)last = lanes + token_for(last, tag);                                                \
  }
DEFINE_FILL(fill_sse2, pair, 0, STEP)
AVX2 DEFINE_FILL(fill_avx2, quad, 0, STEP, 2 * STEP, 3 * STEP)

    CLEARS_REGISTERS void poison_fill(uintptr_t start, uintptr_t end, unsigned kind) {
  if (end - start >= sizeof(quad) && process.has_avx2)
    fill_avx2(start, end, tag_of(kind, 0));
  else if (end - start >= sizeof(pair))
    fill_sse2(start, end, tag_of(kind, 0));
  else if (start < end)
    *word_at(start) = token_for(start, tag_of(kind, 0));
}

CLEARS_REGISTERS uintptr_t poison_first_damaged(uintptr_t start, uintptr_t end, unsigned kind) {
  uintptr_t word = start;
  pair tokens = (pair){0, STEP} + token_for(start, tag_of(kind, 0)), damage = {0, 0};
  for (; word + sizeof(pair) <= end; word += sizeof(pair), tokens += 2 * STEP)
    damage |= *(pair *)word ^ tokens;
  for (word = damage[0] | damage[1] ? start : word; word < end; word += 8)
    if (tag_at(word) != tag_of(kind, 0)) return word;
  return 0;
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
#define DEFINE_SEARCH(name, width, marks, skip)                                                    \
  CLEARS_REGISTERS static uintptr_t name(uintptr_t start, uintptr_t end) {                         \
    uintptr_t at = align_down(start, width);                                                       \
    uint32_t found = marks(at) & UINT32_MAX << (start - at);                                       \
    while (!found) {                                                                               \
      if ((at += (width)) >= end) return end;                                                      \
      found = marks(at = skip(at, end));                                                           \
    }                                                                                              \
    return lesser(at + __builtin_ctz(found) - 7, end);                                             \
  }
DEFINE_SEARCH(search_sse2, 16, marks_sse2, skip_sse2)
AVX2 DEFINE_SEARCH(search_avx2, 32, marks_avx2, skip_avx2)

uintptr_t poison_next_mark(uintptr_t start, uintptr_t end) {
  if (start >= end) return end;
  return process.has_avx2 ? search_avx2(start, end) : search_sse2(start, end);
}
