#include "base/window.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <valgrind/valgrind.h>

#define MB ((uintptr_t)1 << 20)
#define GB ((uintptr_t)1 << 30)

enum { SIGNAL_STACK_BYTES = 256 << 10 };

struct window window;

static uintptr_t limit_of(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  SYS(getrlimit, resource, &limit);
  return limit.rlim_cur;
}

static bool map_at(uintptr_t start, size_t size, int flags) {
  long result = SYS(mmap, start, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (!sys_failed(result) && (uintptr_t)result != start) SYS(munmap, result, size);
  return (uintptr_t)result == start;
}

/* Near the executable, to share its upper page tables, and where the kernel puts nothing else: the
 * stack may then grow down if the program raises its limit. Always above 4 GB, so that a pointer
 * cut to 32 bits faults. */
static uintptr_t place_near_executable(size_t stack, size_t heap) {
  int error = errno;
  uintptr_t executable = getauxval(AT_PHDR);
  errno = error;
  uintptr_t base = executable < 64 * GB ? 64 * GB : align_down(executable, GB) - 8 * GB;
  uintptr_t top = base + GB / 2 + MB;
  return map_at(top - stack, stack + heap, MAP_FIXED_NOREPLACE) ? top : 0;
}

static uintptr_t place_anywhere(size_t stack, size_t heap) {
  uintptr_t start = (uintptr_t)sys_map(MB + stack + heap, false);
  if (!start) return 0;
  SYS(mprotect, start, MB, PROT_NONE);
  return start + MB + stack;
}

void window_init(void) {
  /* Under a limit the program needs room too; the arena can grow outside the window. */
  uintptr_t budget = lesser(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)) / 4;
  size_t stack = lesser(limit_of(RLIMIT_STACK), lesser(budget, 2 * GB));
  stack = align_up(greater(stack, 128 << 10), PAGE_BYTES);
  /* Memcheck takes a second for each gigabyte that is mapped, if it tracks origins. */
  if (RUNNING_ON_VALGRIND) budget = lesser(budget, 32 * MB);
  size_t heap = align_down(greater(lesser(4 * GB - stack, budget), 4 * MB), MB);
  uintptr_t top = 0;
  for (;; heap = align_down(heap / 2, MB)) {
    if (heap < 2 * MB)
      sys_fatal("cannot map a stack and a heap; raise `ulimit -v`, or give afl-fuzz `-m none`");
    if ((top = place_near_executable(stack, heap)) || (top = place_anywhere(stack, heap))) break;
  }
  /* The dynamic loader makes a stack executable with PROT_GROWSDOWN, which needs this flag. */
  if (!map_at(top - stack, stack, MAP_FIXED | MAP_GROWSDOWN)) map_at(top - stack, stack, MAP_FIXED);
  /* One touched byte must not cost a run a huge page. */
  SYS(madvise, top - stack, stack + heap, MADV_NOHUGEPAGE);

  window.marks = (struct window_marks *)align_down(top - sizeof *window.marks, 64);
  window.stack = (struct range){top - stack, (uintptr_t)window.marks};
  window.signal_stack = (struct range){top, top + SIGNAL_STACK_BYTES};
  window.heap = (struct range){window.signal_stack.end, top + heap};
  uintptr_t large = top + lesser(4 * MB, heap / 4), arena = large + lesser(59 * MB, heap / 4);
  window.area[AREA_SMALL] = (struct range){window.heap.start, large};
  window.area[AREA_LARGE] = (struct range){large, arena};
  window.area[AREA_ARENA] = (struct range){arena, window.heap.end};
  for (int area = 0; area < AREA_COUNT; area++) window.marks->mark[area] = window.area[area].start;
}

uintptr_t window_take(enum area area, size_t size, size_t alignment) {
  uintptr_t start = align_up(window.marks->mark[area], alignment);
  if (!range_covers(window.area[area], start, size)) return 0;
  window.marks->mark[area] = start + size;
  return start;
}
