/* Puts a page back to what its copy holds. */
#ifndef RETTOKEN_ARCH_X86_64_PAGE_COPY_H
#define RETTOKEN_ARCH_X86_64_PAGE_COPY_H

#include "arch/x86_64/cpu.h"
#include "common/range.h"

#include <immintrin.h>
#include <string.h>

/* A run changes little of most pages, and comparing is quicker than writing. */
__attribute__((target("avx2"))) CLEARS_REGISTERS static void page_mend_avx2(volatile __m256i *page,
                                                                            const __m256i *copy) {
  enum { GROUP = 8 };
  for (const __m256i *end = copy + PAGE_BYTES / sizeof *copy; copy < end;
       copy += GROUP, page += GROUP) {
    __m256i differences = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) differences |= page[i] ^ copy[i];
    if (_mm256_testz_si256(differences, differences)) continue;
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) page[i] = copy[i];
  }
}

static inline void page_copy(void *page, const void *copy) {
  if (cpu_has_avx2)
    page_mend_avx2(page, copy);
  else
    memcpy(page, copy, PAGE_BYTES);
}

#endif
