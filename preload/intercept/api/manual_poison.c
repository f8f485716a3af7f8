/* Poison that the program sets itself. ASan's functions keep the memory's contents, and those of
 * rettoken.h do not. */
#include "base/real.h"
#include "common/options.h"
#include "intercept/check.h"
#include "pools/pools.h"
#include "pools/vectors.h"

#include <string.h>

/* Moves the boundary in a token that follows an object, and pads the word before it. */
static void end_object_at(uintptr_t end) {
  uintptr_t token = align_up(end, 8);
  poison_after(end, token + 8, kind_of(tag_at(token)));
}

static void write_tokens(uintptr_t start, size_t size) {
  uintptr_t first = align_up(start, 8), end = align_down(start + size, 8);
  /* A range may have been poisoned before, but it must not reach into a redzone. */
  poison_clear(first, end, RETTOKEN_USER, RETTOKEN_USER);
  check_write((void *)first, end - first);
  if (is_tag(tag_at(align_down(start, 8))))
    poison_fill(first, end, RETTOKEN_USER);
  else
    poison_after(start, end, RETTOKEN_USER);
}

static void remove_tokens(uintptr_t start, size_t size) {
  uintptr_t end = start + size, limit = align_up(end, 8);
  if (!size) return;
  uintptr_t byte = token_find(start, size);
  if (!byte || !token_is(token_behind(byte), RETTOKEN_USER)) return;
  /* Padding counts as poisoned, and reads as zero too. */
  bool last_was_poisoned = token_find(end - 1, 1);
  for (uintptr_t word = align_down(byte, 8); word < limit; word += 8) {
    uintptr_t padding = is_tag(tag_at(word)) ? 0 : token_find(word, 8);
    if (padding && token_is(word + 8, RETTOKEN_USER)) {
      memset((void *)padding, 0, word + 8 - padding);
      poison_fill(word + 8, word + 16, RETTOKEN_USER);
    }
  }
  poison_clear(align_down(start, 8), limit, RETTOKEN_USER, RETTOKEN_USER);
  if (last_was_poisoned && end != limit && sys_readable(limit) && token_is(limit, RETTOKEN_USER))
    end_object_at(end);
}

static void set_in_map(uintptr_t start, uintptr_t end, unsigned kind) {
  if (!poison_map) return;
  check_inside_blocks = true;
  poison_map->set(start, end, kind);
}

PUBLIC_ENTRY(void, __asan_poison_memory_region, const void *start, size_t size) {
  if (!options.allow_user_poisoning) return;
  check_inside_blocks = true;
  pools_poison((uintptr_t)start, (uintptr_t)start + size, RETTOKEN_USER);
  set_in_map((uintptr_t)start, (uintptr_t)start + size, RETTOKEN_USER);
}
PUBLIC_ENTRY(void, __asan_unpoison_memory_region, const void *start, size_t size) {
  if (!options.allow_user_poisoning) return;
  pools_unpoison((uintptr_t)start, (uintptr_t)start + size);
  if (poison_map) poison_map->clear((uintptr_t)start, (uintptr_t)start + size);
}

/* Zeroes the bytes that the program has poisoned in the map, and makes them good again. */
static void wipe_in_map(uintptr_t start, uintptr_t end) {
  unsigned kind;
  for (uintptr_t byte; start < end && (byte = poison_map->find(start, end - start, &kind));) {
    start = lesser(align_down(byte, 8) + 8, end);
    if (kind != RETTOKEN_USER) continue;
    memset((void *)byte, 0, start - byte);
    poison_map->clear(byte, start);
  }
}

PUBLIC_ENTRY(void, rettoken_unpoison, void *range, size_t size) {
  uintptr_t start = (uintptr_t)range;
  if (poison_in_band) remove_tokens(start, size);
  if (poison_map) wipe_in_map(align_down(start, 8), start + size);
}

PUBLIC_ENTRY(void, rettoken_poison, void *range, size_t size) {
  uintptr_t start = (uintptr_t)range, first = align_up(start, 8), end = align_down(start + size, 8);
  if (first >= end) return;
  check_inside_blocks = true;
  if (poison_map) wipe_in_map(first, end);
  if (poison_in_band)
    write_tokens(start, size);
  else
    check_write((void *)first, end - first);
  set_in_map(start, end, RETTOKEN_USER);
}

PUBLIC_ENTRY(void, __sanitizer_annotate_contiguous_container, uintptr_t start, uintptr_t end,
             uintptr_t old_middle, uintptr_t middle) {
  if (!options.detect_container_overflow || start % 8 || greater(old_middle, middle) > end) return;
  check_inside_blocks = true;
  if (middle < old_middle)
    pools_poison(middle, old_middle, RETTOKEN_CONTAINER);
  else
    pools_unpoison(old_middle, middle);
  if (poison_map) vectors_annotate_map(end, old_middle, middle);
}

/* The first byte that is not as the annotation should have left it. Tokens cover only some of the
 * spare room, so without a map only the elements are looked at. */
PUBLIC_ENTRY(uintptr_t, __sanitizer_contiguous_container_find_bad_address, uintptr_t start,
             uintptr_t middle, uintptr_t end) {
  unsigned kind;
  if (!options.detect_container_overflow) return 0;
  if (!poison_map) return check_find(start, middle - start);
  uintptr_t bad = poison_map->find(start, middle - start, &kind);
  for (; !bad && middle < end; middle = align_down(middle, 8) + 8)
    if (!poison_map->find(middle, 1, &kind)) bad = middle;
  return bad;
}

PUBLIC_ENTRY(int, __sanitizer_verify_contiguous_container, uintptr_t start, uintptr_t middle,
             uintptr_t end) {
  return !entry___sanitizer_contiguous_container_find_bad_address(start, middle, end);
}
