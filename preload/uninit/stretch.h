#ifndef RETTOKEN_UNINIT_STRETCH_H
#define RETTOKEN_UNINIT_STRETCH_H

#include "base/hits.h"
#include "base/sys.h"
#include "common/options.h"

/* How many bytes in a row hold the fill around one that does, within its page. Data that happens to
 * equal the fill seldom has more than one. */
static inline unsigned stretch_around(uintptr_t byte) {
  const uint8_t *low = (const uint8_t *)byte, *high = low + 1, fill = options.malloc_fill_byte;
  while ((uintptr_t)high % PAGE_BYTES && high - low < LONGEST_STRETCH && *high == fill) high++;
  while ((uintptr_t)low % PAGE_BYTES && high - low < LONGEST_STRETCH && low[-1] == fill) low--;
  return high - low;
}

#endif
