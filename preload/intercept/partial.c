/* Checks that instrumented code asks for where it may touch only part of a range, or none of it. */
#include "base/real.h"
#include "intercept/check.h"

/* A masked load or store. Each run of enabled lanes is one range. */
ENTRY(void, __rettoken_lanes, const char *start, uint64_t enabled, unsigned description) {
  size_t size = description & RETTOKEN_ACCESS_SIZE_MASK;
  bool write = description & RETTOKEN_ACCESS_WRITE;
  if (description & RETTOKEN_ACCESS_PACKED) {
    check_access(start, __builtin_popcountl(enabled) * size, write);
    return;
  }
  while (enabled) {
    /* Adding the run's lowest bit carries through the run, to the first lane after it. */
    uint64_t carried = enabled + (enabled & -enabled);
    size_t first = __builtin_ctzl(enabled), end = carried ? __builtin_ctzl(carried) : 64;
    check_access(start + first * size, (end - first) * size, write);
    enabled &= carried;
  }
}

/* The target of a stream's extraction. It may be the place just past an array, where the loop that
 * fills the array finds the end of its input. */
ENTRY(void, __rettoken_target, const char *start, size_t size) {
  uintptr_t address = (uintptr_t)start;
  if (address % PAGE_BYTES == 0 && !sys_readable(address)) return;
  if (poison_plainly_absent(start, size) || !check_find(address, size)) return;
  unsigned kind = poison_kind_at(address);
  bool is_dead = kind == RETTOKEN_FREED || kind == RETTOKEN_SCOPE || kind == RETTOKEN_RETURNED;
  bool follows_object = check_find(address, 1) && !check_find(address - 1, 1);
  if (is_dead || !follows_object) check_range(start, size, true);
}
