/* Arithmetic on addresses and sizes, and a few macros that every file uses. */
#ifndef RETTOKEN_COMMON_RANGE_H
#define RETTOKEN_COMMON_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAGE_BYTES ((uintptr_t)4096)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uintptr_t align_down(uintptr_t value, uintptr_t unit) { return value & -unit; }
static inline uintptr_t align_up(uintptr_t value, uintptr_t unit) {
  return (value + unit - 1) & -unit;
}
static inline uintptr_t lesser(uintptr_t a, uintptr_t b) { return a < b ? a : b; }
static inline uintptr_t greater(uintptr_t a, uintptr_t b) { return a > b ? a : b; }

/* The addresses from `start` up to, but not including, `end`. */
struct range {
  uintptr_t start, end;
};
static inline bool range_has(struct range range, uintptr_t address) {
  return address - range.start < range.end - range.start;
}
static inline bool range_covers(struct range range, uintptr_t start, size_t size) {
  return range_has(range, start) && size <= range.end - start;
}

#endif
