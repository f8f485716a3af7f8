#include "base/window.h"

#include "base/zone.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <valgrind/valgrind.h>

#define MB ((uintptr_t)1 << 20)
#define GB ((uintptr_t)1 << 30)

enum { SIGNAL_STACK_BYTES = 256 << 10, GAP_BYTES = 256 << 10 };

struct window window;

static uintptr_t limit_of(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  SYS(getrlimit, resource, &limit);
  return limit.rlim_cur;
}

static long map(uintptr_t start, size_t size, int protection, int flags) {
  return SYS(mmap, start, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1,
             0);
}

/* Reserves the window at its preferred address, and returns the top of its stack, or 0. The kernel
 * puts nothing else in that region. So the stack may grow down if the program raises its limit, and
 * the gap above it needs no mapping. */
static uintptr_t place_near_executable(size_t stack, size_t heap) {
  uintptr_t top = zone_window_base() + GB / 2 + MB;
  long start = map(top - stack, stack + heap, PROT_NONE, MAP_FIXED_NOREPLACE);
  if (sys_failed(start)) return 0;
  if ((uintptr_t)start != top - stack) {
    SYS(munmap, start, stack + heap);
    return 0;
  }
  SYS(munmap, top, GAP_BYTES);
  return top;
}

static uintptr_t place_anywhere(size_t stack, size_t heap) {
  long start = map(0, MB + stack + heap, PROT_NONE, 0);
  return sys_failed(start) ? 0 : start + MB + stack;
}

/* The dynamic loader makes a stack executable with PROT_GROWSDOWN, which needs MAP_GROWSDOWN. */
static bool open_stack(uintptr_t start, size_t size) {
  return !sys_failed(map(start, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_GROWSDOWN)) ||
         !sys_failed(map(start, size, PROT_READ | PROT_WRITE, MAP_FIXED));
}

__attribute__((noreturn)) static void fail(void) {
  sys_fatal("cannot map a stack and a heap; raise `ulimit -v`, or give afl-fuzz `-m none`");
}

void window_init(void) {
  /* Under a memory limit the window takes a quarter, and leaves the rest to the program. The arena
   * can still grow outside the window. */
  uintptr_t budget = lesser(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)) / 4;
  size_t stack = lesser(limit_of(RLIMIT_STACK), lesser(budget, 2 * GB));
  stack = align_up(greater(stack, 128 << 10), PAGE_BYTES);
  /* Memcheck takes a second for each gigabyte that is mapped, if it tracks origins. */
  if (RUNNING_ON_VALGRIND) budget = lesser(budget, 32 * MB);
  size_t heap = align_down(greater(lesser(4 * GB - stack, budget), 4 * MB), MB);
  uintptr_t top = 0, signal_stack = (uintptr_t)sys_map(SIGNAL_STACK_BYTES, false);
  for (;; heap = align_down(heap / 2, MB)) {
    if (heap < 2 * MB) fail();
    if ((top = place_near_executable(stack, heap)) || (top = place_anywhere(stack, heap))) break;
  }
  if (!signal_stack || !open_stack(top - stack, stack)) fail();
  /* With huge pages, a run would have 2 MB zeroed or copied for touching one byte. */
  SYS(madvise, top - stack, stack + heap, MADV_NOHUGEPAGE);

  window.marks = (struct window_marks *)align_down(top - sizeof *window.marks, 64);
  window.stack = (struct range){top - stack, (uintptr_t)window.marks};
  window.signal_stack = (struct range){signal_stack, signal_stack + SIGNAL_STACK_BYTES};
  window.heap = (struct range){top + GAP_BYTES, top + heap};
  uintptr_t large = top + lesser(8 * MB, heap / 4), arena = large + lesser(55 * MB, heap / 4);
  window.area[AREA_SMALL] = (struct range){window.heap.start, large};
  window.area[AREA_LARGE] = (struct range){large, arena};
  window.area[AREA_ARENA] = (struct range){arena, window.heap.end};
  for (int area = 0; area < AREA_COUNT; area++)
    window.marks->mark[area] = window.open_end[area] = window.area[area].start;
}

bool window_open(enum area area, uintptr_t end) {
  uintptr_t start = window.open_end[area];
  if (end <= start) return true;
  if (SYS(mprotect, start, end - start, PROT_READ | PROT_WRITE) != 0) return false;
  window.open_end[area] = end;
  return true;
}

uintptr_t window_take(enum area area, size_t size, size_t alignment) {
  uintptr_t start = align_up(window.marks->mark[area], alignment);
  if (!range_covers(window.area[area], start, size) ||
      !window_open(area, align_up(start + size, PAGE_BYTES)))
    return 0;
  window.marks->mark[area] = start + size;
  return start;
}
