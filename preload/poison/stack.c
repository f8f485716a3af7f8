/* The work on stack poison that instrumented code leaves to the runtime: large variables, alloca
 * blocks, the frames of mode tree, and scrubbing, which clears the poison of dead frames. */
#include "poison/stack.h"

#include "base/process.h"
#include "base/real.h"
#include "base/thread.h"
#include "common/options.h"

#include <string.h>
#include <valgrind/memcheck.h>

/* Only this much of a large variable is filled. Doing all of it would take time in proportion to
 * its size, and touch pages that the program may never use. */
enum { FILL_LIMIT = 64 << 10 };

/* How much of a large variable is poisoned. The first token holds this in place of a boundary. */
enum reach { REACH_SCOPE, REACH_RETURN, REACH_WHOLE };
enum { BYTES_AFTER_SCOPE = 4096, BYTES_AFTER_RETURN = 256 };

/* The bytes that a thread may spend on poisoning whole variables of one size. A fuzzer's runs are
 * short, and pay for each page that they touch. */
enum { FUZZING_ALLOWANCE = 256 << 10, ALLOWANCE = 16 << 20, SIZE_HASH_BITS = 5 };

bool stack_read_variable(const struct stack_object *object, size_t index, const char **cursor,
                         struct stack_variable *variable) {
  if (index == 0) *cursor = object->description;
  if (!object->frame) return poison_map->next_variable(cursor, variable);
  if (index == object->frame->count) return false;
  const struct rettoken_variable *row = &variables_of(object->frame)[index];
  const char *name = (const char *)object->frame + row->name;
  *variable = (struct stack_variable){row->offset, row->size, row->line, name, (int)strlen(name)};
  return true;
}

void stack_fill(uintptr_t start, size_t size) {
  __builtin_memset((void *)start, (int)options.malloc_fill_byte, lesser(size, FILL_LIMIT));
  if (UNLIKELY(process.under_memcheck)) (void)VALGRIND_MAKE_MEM_UNDEFINED(start, size);
}

/* Under Memcheck nothing looks at tokens, and a search for them would use undefined memory. */
static void scrub(uintptr_t start, uintptr_t end) {
  if (process.under_memcheck) return;
  poison_clear(align_down(start, 8), align_down(end, 8), RETTOKEN_STACK, RETTOKEN_ALLOCA_TOP);
  if (poison_map) poison_map->clear(start, align_down(end, 8));
}

void stack_scrub_up_to(uintptr_t live) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (range_has(this_thread.stack, here) && range_has(this_thread.stack, live)) scrub(here, live);
}

void stack_scrub_dead_part(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (!range_has(this_thread.stack, here) || traits.may_have_filter) return;
  unsigned char resident[256];
  for (uintptr_t page = align_up(this_thread.stack.start, PAGE_BYTES); page < here;) {
    size_t count = lesser(sizeof resident, (here - page - 1) / PAGE_BYTES + 1);
    if (SYS(mincore, page, count * PAGE_BYTES, resident) != 0) return;
    for (size_t i = 0; i < count; i++, page += PAGE_BYTES)
      if (resident[i] & 1) scrub(page, lesser(page + PAGE_BYTES, here));
  }
}

static size_t bytes_within(enum reach reach, size_t size) {
  size_t limit = reach == REACH_SCOPE ? BYTES_AFTER_SCOPE : BYTES_AFTER_RETURN;
  return reach == REACH_WHOLE ? align_up(size, 8) : lesser(align_up(size, 8), limit);
}

/* A variable is poisoned whole while the allowance lasts, and otherwise only as far as `usual`.
 * Each time of those earns a little back. Sizes tell variables apart, since they are the same in
 * every process: a replay, with its larger allowance, then poisons what the fuzzer's run did. */
static enum reach afford(enum reach usual, size_t size) {
  static THREAD_LOCAL uint32_t spent_by_size[1 << SIZE_HASH_BITS];
  size_t least = bytes_within(usual, size);
  if (least >= size || process.under_memcheck) return usual;
  uint32_t *spent = &spent_by_size[(uint32_t)size * 0x9e3779b1U >> (32 - SIZE_HASH_BITS)];
  if (*spent + size <= (process.fuzzed ? FUZZING_ALLOWANCE : ALLOWANCE)) {
    *spent += size;
    return REACH_WHOLE;
  }
  *spent -= lesser(*spent, least / 4);
  return usual;
}

static CLEARS_REGISTERS void close_variable(uintptr_t start, size_t size, enum reach usual) {
  enum reach reach = afford(usual, size);
  poison_fill(start, start + bytes_within(reach, size), RETTOKEN_SCOPE);
  *word_at(start) = token_for(start, tag_of(RETTOKEN_SCOPE, reach));
}

static inline bool is_token_of(uintptr_t word, unsigned kind) {
  if (LIKELY(!process.under_memcheck)) return token_is(word, kind);
  uint64_t tag = tag_at(word);
  (void)VALGRIND_MAKE_MEM_DEFINED(&tag, sizeof tag);
  return tag >> RETTOKEN_KIND_SHIFT == kind;
}

ENTRY(void, __rettoken_scope_end, uintptr_t start, size_t size) {
  close_variable(start, size, REACH_SCOPE);
}

CLEARS_REGISTERS void stack_close_returned_variable(uintptr_t start, size_t size) {
  if (!token_is(start, RETTOKEN_SCOPE)) close_variable(start, size, REACH_RETURN);
}

/* Overwrites the tokens of a variable that is poisoned. */
static void overwrite(uintptr_t start, size_t size, int byte) {
  enum reach reach = process.under_memcheck ? REACH_SCOPE : boundary_of(tag_at(start));
  __builtin_memset((void *)start, byte, bytes_within(reach, size));
}

CLEARS_REGISTERS void stack_open_variable(uintptr_t start, size_t size) {
  if (is_token_of(start, RETTOKEN_SCOPE)) overwrite(start, size, RETTOKEN_DEFAULT_FILL);
}

CLEARS_REGISTERS ENTRY(void, __rettoken_scope_begin, uintptr_t start, size_t size, int padded) {
  if (!is_token_of(start, RETTOKEN_SCOPE)) return;
  overwrite(start, size, 0);
  if (padded) *word_at(start + align_down(size, 8)) = 0x0101010101010101UL * RETTOKEN_MARK;
  if (process.fills) stack_fill(start, size);
}

/*   | header | ALLOCA_TOP, redzone | block, padding | redzone |
 *   |<---------- margin --------->|        |<---- margin ---->|   */
static uintptr_t redzone_of(const struct rettoken_alloca_header *header) {
  return (uintptr_t)(header + 1);
}
static uintptr_t block_of(const struct rettoken_alloca_header *header) {
  return (uintptr_t)header + RETTOKEN_ALLOCA_MARGIN;
}
static uintptr_t limit_of(const struct rettoken_alloca_header *header) {
  return align_down(block_of(header) + header->size + RETTOKEN_ALLOCA_MARGIN, 8);
}

ENTRY(void, __rettoken_alloca, uintptr_t block, size_t size, struct rettoken_alloca_header **last,
      uintptr_t return_address) {
  /* A negative size has moved the stack pointer the wrong way; the first use of it will tell. */
  if (block % 8 || (intptr_t)size < 0) return;
  struct rettoken_alloca_header *header = (void *)(block - RETTOKEN_ALLOCA_MARGIN);
  *header = (struct rettoken_alloca_header){*last, size, return_address};
  *last = header;
  poison_fill(redzone_of(header), redzone_of(header) + 8, RETTOKEN_ALLOCA_TOP);
  poison_fill(redzone_of(header) + 8, block, RETTOKEN_ALLOCA);
  poison_after(block + size, limit_of(header), RETTOKEN_ALLOCA);
  if (process.fills) stack_fill(block, size);
  if (!poison_map) return;
  poison_map->set(redzone_of(header), limit_of(header), RETTOKEN_ALLOCA);
  poison_map->clear(block, block + size);
}

ENTRY(void, __rettoken_alloca_release, struct rettoken_alloca_header **last, uintptr_t limit) {
  uintptr_t live = (uintptr_t)__builtin_frame_address(0);
  for (struct rettoken_alloca_header *header; (header = *last) && (uintptr_t)header < limit;) {
    /* After a longjmp back into the function, the newest blocks may be gone. */
    bool intact = (uintptr_t)header >= live && header < (struct rettoken_alloca_header *)last &&
                  is_token_of(redzone_of(header), RETTOKEN_ALLOCA_TOP) &&
                  limit_of(header) - block_of(header) < (uintptr_t)last - (uintptr_t)header;
    if (!intact) {
      scrub(live, lesser(limit, (uintptr_t)last));
      *last = NULL;
      return;
    }
    *last = header->previous;
    live = limit_of(header);
    scrub(redzone_of(header), block_of(header));
    scrub(block_of(header) + header->size, live);
  }
}

/* Mode tree. The one token lets stack_poison_is_live find the header. */
ENTRY(void, __rettoken_frame_begin, struct rettoken_frame_header *header) {
  const struct rettoken_frame *frame = header->frame;
  uintptr_t start = (uintptr_t)header, first = (uintptr_t)(header + 1);
  if (!poison_map) return;
  poison_fill(first, first + 8, RETTOKEN_FRAME);
  poison_map->set(start, start + frame->size, RETTOKEN_STACK);
  for (const struct rettoken_variable *variable = variables_of(frame);
       variable < variables_of(frame) + frame->count; variable++)
    poison_map->clear(start + variable->offset, start + variable->offset + variable->size);
}

ENTRY(void, __rettoken_frame_end, struct rettoken_frame_header *header, size_t size) {
  *word_at((uintptr_t)(header + 1)) = 0;
  if (poison_map) poison_map->clear((uintptr_t)header, (uintptr_t)header + size);
}

ENTRY(void, __rettoken_scope_out, uintptr_t start, size_t size) {
  if (poison_map) poison_map->set(start, start + size, RETTOKEN_SCOPE);
}
ENTRY(void, __rettoken_scope_in, uintptr_t start, size_t size) {
  if (poison_map) poison_map->clear(start, start + size);
}
