/* Judges an access that has failed a comparison with a bound that the compiler knew. */
#include "report/bounds.h"
#include "base/real.h"
#include "intercept/check.h"
#include "poison/globals.h"

static bool is_live_block(uintptr_t start, struct block *block) {
  return heap_block_at((const void *)start, block) && block->family != FAMILY_FREED;
}

/* Some bounds are only what the program has declared or asked for. The real ones decide. */
static bool really_leaves(struct breach *breach) {
  unsigned origin = breach->flags & RETTOKEN_BOUND_ORIGIN;
  struct block block;
  struct global global;
  if (breach->flags & RETTOKEN_BOUND_OPEN_ENDED) return breach->index < 0;
  if (origin == RETTOKEN_BOUND_HEAP) {
    if (!is_live_block(breach->start, &block)) return false;
    breach->room = block.size;
  } else if (breach->flags & RETTOKEN_BOUND_UNSURE) {
    if (!globals_find(breach->start, &global) || global.start != breach->start) return false;
    breach->room = global.size;
  } else {
    return true;
  }
  return !range_covers((struct range){breach->start, breach->start + breach->room}, breach->address,
                       breach->size);
}

/* Whether the access lies in poison that a plain check would report as an overflow of this kind of
 * object. That report says more, and is the one that users know. */
static bool meets_redzone(const struct breach *breach) {
  uintptr_t first = breach->address;
  size_t size = lesser(breach->size, PAGE_BYTES);
  uintptr_t byte =
      sys_readable(first) && sys_readable(first + size - 1) ? check_find(first, size) : 0;
  if (!byte) return false;
  unsigned kind = poison_kind_at(byte);
  bool of_frame = kind <= RETTOKEN_FRAME,
       of_alloca = kind == RETTOKEN_ALLOCA || kind == RETTOKEN_ALLOCA_TOP;
  bool of_heap = kind == RETTOKEN_HEAP || kind >= RETTOKEN_HEAD_MALLOC;
  bool is_near =
      byte - (breach->start - RETTOKEN_STACK_REDZONE) < breach->room + 2UL * RETTOKEN_STACK_REDZONE;
  switch (breach->flags & RETTOKEN_BOUND_ORIGIN) {
  case RETTOKEN_BOUND_STACK: return is_near && of_frame;
  case RETTOKEN_BOUND_ALLOCA: return is_near && of_alloca;
  case RETTOKEN_BOUND_GLOBAL: return is_near && kind == RETTOKEN_GLOBAL;
  case RETTOKEN_BOUND_HEAP: return is_near && of_heap;
  default: return true;
  }
}

static void judge(struct breach *breach) {
  bool write = breach->flags & RETTOKEN_BOUND_WRITE;
  if (!really_leaves(breach)) return;
  bool in_redzone = meets_redzone(breach);
  /* The interceptor knows the whole range. */
  if (in_redzone && (breach->flags & RETTOKEN_BOUND_LIBC)) return;
  check_note_judged(0);
  if (!in_redzone || !check_closely(breach->address, breach->size, write)) {
    report_breach(breach);
    check_let_through(breach->address, breach->size, write);
  }
  /* An access to a block is checked for poison as well, since the block may have been freed. */
  if ((breach->flags & RETTOKEN_BOUND_ORIGIN) == RETTOKEN_BOUND_HEAP &&
      check_find(breach->address, breach->size))
    check_note_judged(breach->address);
}

/* The end of the cold path of an inline comparison; see arch/x86_64/slow_path.S. */
void bounds_check_failed(uintptr_t address, const struct rettoken_bound *bound, long index,
                         size_t room);
void bounds_check_failed(uintptr_t address, const struct rettoken_bound *bound, long index,
                         size_t room) {
  judge(&(struct breach){.address = address,
                         .size = bound->access_size,
                         .start = address - (uintptr_t)index * bound->unit,
                         .room = room,
                         .unit = bound->unit,
                         .index = index,
                         .flags = bound->flags,
                         .name = (const char *)(bound + 1)});
}

static bool is_terminator(uintptr_t at, size_t character) {
  return character == 1 ? !*(const char *)at : !*(const wchar_t *)at;
}

/* The bytes of a string with its terminator, and at most `limit`. */
static size_t string_bytes(uintptr_t start, size_t limit, size_t character) {
  size_t size = 0;
  while (size < limit && !is_terminator(start + size, character)) size += character;
  return lesser(size + character, limit);
}

ENTRY(void, __rettoken_member_range, uintptr_t address, size_t size, uintptr_t start, size_t room,
      uint64_t flags, const char *name) {
  size_t character = flags >> RETTOKEN_BOUND_CHARACTER_SHIFT & 0xff;
  size_t unit = flags >> RETTOKEN_BOUND_UNIT_SHIFT;
  bool starts_inside = address - start < room;
  if (!size || (address >= start && (flags & RETTOKEN_BOUND_OPEN_ENDED))) return;
  if (character) size = string_bytes(address, size, character);
  /* A full array is often terminated by a zero that the program keeps just after it. */
  size_t grace = character && !(flags & RETTOKEN_BOUND_WRITE) && size &&
                         is_terminator(address + size - character, character)
                     ? character
                     : 0;
  if (range_covers((struct range){start, start + room + grace}, address, size)) return;
  long offset = starts_inside ? (long)room : (long)(address - start);
  report_breach(
      &(struct breach){.address = start + offset,
                       .size = size,
                       .start = start,
                       .room = room,
                       .unit = unit,
                       .index = (offset < 0 ? offset + 1 - (long)unit : offset) / (long)unit,
                       .flags = flags,
                       .name = name});
}

/* Returns the complement of the size. A stub's 0 then stands for no limit. */
ENTRY(size_t, __rettoken_block_size, uintptr_t start) {
  struct block block;
  return is_live_block(start, &block) ? ~block.size : 0;
}
