/* Operations on several bytes at once. */
#ifndef RETTOKEN_ARCH_X86_64_BYTES_H
#define RETTOKEN_ARCH_X86_64_BYTES_H

#include <emmintrin.h>
#include <stdint.h>

enum { BYTES_AT_ONCE = 16 };

/* A bit for each of the BYTES_AT_ONCE bytes that equals `value`, with the first as bit 0. */
static inline unsigned bytes_equal_to(const void *bytes, uint8_t value) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(bytes), _mm_set1_epi8((char)value)));
}

/* The same for the bytes at which a comparison of two strings would stop. */
static inline unsigned bytes_ending_match(const void *a, const void *b) {
  __m128i first = _mm_loadu_si128(a), same = _mm_cmpeq_epi8(first, _mm_loadu_si128(b));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(first & same, _mm_setzero_si128()));
}

static inline unsigned long bytes_sum(uint64_t word) {
  return _mm_cvtsi128_si64(_mm_sad_epu8(_mm_cvtsi64_si128((long long)word), _mm_setzero_si128()));
}

#endif
