/* The mark before each function whose vectors are annotated; rettoken-abi.h shows it. */
#ifndef RETTOKEN_ARCH_X86_64_FUNCTION_MARK_H
#define RETTOKEN_ARCH_X86_64_FUNCTION_MARK_H

#include "common/range.h"
#include "rettoken-abi.h"

static inline bool function_has_mark(uintptr_t function, bool (*readable)(uintptr_t)) {
  enum { MOST_PADDING = 256 };
  typedef uint32_t __attribute__((may_alias, aligned(1))) field;
  uintptr_t lowest = function - 8 - MOST_PADDING;
  if (!readable(lowest)) lowest = align_down(function, PAGE_BYTES);
  for (uintptr_t at = function - 8; at >= lowest; at--)
    if (((const field *)at)[0] == RETTOKEN_FUNCTION_MARK && ((const field *)at)[1] == function - at)
      return true;
  return false;
}

#endif
