#include "intercept/check.h"

#include "arch/x86_64/inline_check.h"
#include "base/real.h"
#include "base/thread.h"
#include "base/window.h"
#include "heap/damage.h"
#include "poison/fake_frames.h"
#include "poison/globals.h"
#include "pools/pools.h"
#include "pools/vectors.h"
#include "report/recovery.h"
#include "report/report.h"
#include "server/testcase.h"

/* From this size on, a range is first looked up among the large blocks and globals. That is faster
 * than scanning it for poison, and touches no fresh page. */
enum { WORTH_A_LOOKUP = 16 << 10 };

bool check_inside_blocks;

void check_init(void) { slow_path_init(); }

/* Sets *object to NULL unless the poison is on a stack. */
static uintptr_t find(uintptr_t start, size_t size, struct stack_object **object) {
  if (UNLIKELY(damage_exists)) damage_mend_recent();
  for (uintptr_t end = start + size, byte; (byte = poison_find(start, end - start)); start = byte) {
    if (pools_clear_if_stale(byte) || vectors_clear_if_stale(byte)) continue;
    if (!kind_is_on_stack(poison_kind_at(byte)))
      *object = NULL;
    else if (!stack_poison_is_live(byte, *object))
      continue;
    return byte;
  }
  return 0;
}

static bool inside_one_object(uintptr_t start, size_t size) {
  if (size < WORTH_A_LOOKUP || check_inside_blocks) return false;
  if (globals_cover(start, size)) return true;
  /* Of a vector's spare capacity, only what lies at either end of the range is found this way. */
  return heap_covers(start, size) &&
         !(vectors_in_use && (poison_find(start, 1) || poison_find(start + size - 1, 1)));
}

uintptr_t check_find(uintptr_t start, size_t size) {
  struct stack_object room, *object = &room;
  return find(start, size, &object);
}

static bool is_terminator(uintptr_t byte, size_t size, bool write) {
  return write && size == 1 && testcase_allows_write(byte);
}

void check_let_through(uintptr_t start, size_t size, bool write) {
  if (!damage_allow(start, size, write)) recovery_end_run(true);
}

/* Just beyond a frame's outer redzones lie return addresses, or the links between fake frames. */
static bool may_leave_frame(uintptr_t start, size_t size, const struct stack_object *object) {
  const size_t before = sizeof(struct rettoken_frame_header) + 8, after = 8;
  return object && object->frame &&
         !range_covers((struct range){object->start + before, object->start + object->size - after},
                       start, size);
}

static THREAD_LOCAL uintptr_t judged;

void check_note_judged(uintptr_t start) { judged = start; }

/* The access begins at `start`, whichever address the report names. */
static void fail(uintptr_t start, const struct access *access, const struct stack_object *object) {
  if (start != judged) report_access(access, object, NULL);
  judged = 0;
  if (access->write && may_leave_frame(start, access->size, object)) recovery_end_run(true);
  check_let_through(start, access->size, access->write);
}

__attribute__((noinline, cold)) static void report_if_poisoned(uintptr_t start, size_t size,
                                                               bool write) {
  struct stack_object room, *object = &room;
  uintptr_t byte = find(start, size, &object);
  if (byte && !is_terminator(byte, size, write))
    fail(start, &(struct access){byte, size, write, byte}, object);
}

bool check_closely(uintptr_t start, size_t size, bool write) {
  struct stack_object room, *object = &room;
  uintptr_t byte = find(start, size, &object);
  if (!byte || is_terminator(byte, size, write)) return false;
  fail(start, &(struct access){start, size, write, byte}, object);
  return true;
}

CLEARS_REGISTERS __attribute__((noinline)) static void search_range(uintptr_t start, size_t size,
                                                                    bool write) {
  if (UNLIKELY(damage_is_fresh)) damage_mend_recent();
  if (UNLIKELY((intptr_t)size < 0 && start + size < start)) report_negative_size(start, size);
  if (inside_one_object(start, size)) return;
  if (UNLIKELY(poison_find(start, lesser(size, -start - 8))))
    report_if_poisoned(start, size, write);
}

CLEARS_REGISTERS void check_range(const void *range, size_t size, bool write) {
  if (damage_is_fresh || !poison_plainly_follows((uintptr_t)range, size))
    search_range((uintptr_t)range, size, write);
}

/* The end of the memory at `address` that is sure to be mapped, or 0 if that page is not. */
static uintptr_t mapped_until(uintptr_t address) {
  if (range_has(this_thread.stack, address)) return this_thread.stack.end;
  if (LIKELY(!traits.has_guard_pages)) {
    uintptr_t heap_end = window_open_until(address);
    if (heap_end) return heap_end;
    if (range_has(globals_of_executable, address)) return globals_of_executable.end;
    uintptr_t frames_end = fake_frames_area_holding(address).end;
    if (frames_end) return frames_end;
  }
  return sys_readable(address) ? align_down(address, PAGE_BYTES) + PAGE_BYTES : 0;
}

size_t check_room(const void *buffer, size_t limit) {
  uintptr_t start = (uintptr_t)buffer;
  if (inside_one_object(start, limit)) return limit;
  if (!poison_in_band) {
    uintptr_t byte = check_find(start, lesser(limit, -start - 8));
    return byte ? byte - start : limit;
  }
  for (size_t done = 0; done < limit;) {
    uintptr_t at = start + done, end = mapped_until(at);
    if (!end) break;
    size_t size = lesser(limit - done, end - at);
    uintptr_t byte = check_find(at, size);
    if (byte) return byte - start;
    done += size;
  }
  return limit;
}

void check_overlap_failed(const char *function, const void *to, size_t to_size, const void *from,
                          size_t from_size) {
  report_overlap(function, (struct range){(uintptr_t)to, (uintptr_t)to + to_size},
                 (struct range){(uintptr_t)from, (uintptr_t)from + from_size});
}

/* The end of the slow path of an inline check; see arch/x86_64/inline_check.h. */
void check_byte(uintptr_t byte, unsigned description) {
  struct stack_object room, *object = &room;
  struct access access = {byte - (description >> RETTOKEN_ACCESS_OFFSET_SHIFT & 0xff),
                          description & RETTOKEN_ACCESS_SIZE_MASK,
                          description & RETTOKEN_ACCESS_WRITE, byte};
  if (description & RETTOKEN_ACCESS_EXEMPT) {
    pools_reveal(byte, 1);
    return;
  }
  if (!sys_readable(byte)) {
    if (heap_protects(byte)) access.bad_byte = access.address;
    if (heap_protects(access.bad_byte)) fail(access.address, &access, NULL);
    return;
  }
  if (!find(byte, 1, &object) || is_terminator(byte, access.size, access.write)) return;
  struct stack_object earlier, *earlier_object = &earlier;
  uintptr_t first = sys_readable(access.address)
                        ? find(access.address, byte - access.address, &earlier_object)
                        : 0;
  if (first) access.bad_byte = first;
  fail(access.address, &access, first ? earlier_object : object);
}

ENTRY(void, __rettoken_read, const void *start, size_t size) { check_range(start, size, false); }
ENTRY(void, __rettoken_write, const void *start, size_t size) { check_range(start, size, true); }

ENTRY(void, __rettoken_reveal, uintptr_t start, size_t size) { pools_reveal(start, size); }

ENTRY(void, __rettoken_dead_use, const char *name, size_t size, int write) {
  report_dead_variable(name, size, write);
}
