#include "intercept/signal_stack.h"

#include "base/process.h"
#include "base/thread.h"
#include "base/window.h"
#include "intercept/intercept.h"
#include "poison/poison.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The guard below is wide, since a large frame steps over a narrow one. */
enum { SMALL_STACK = 64 << 10, GUARD_BELOW = 1 << 20, GUARD_ABOVE = PAGE_BYTES };

static THREAD_LOCAL struct range own;     /* this thread's stack */
static THREAD_LOCAL struct range mapping; /* that and its guards; empty if it is the window's */
static THREAD_LOCAL bool roomy;           /* it is as large as it will get */
static bool has_onstack_handlers, has_threads;

struct range signal_stack_range(void) {
  return own;
}

/* Makes a system call. In a runner it goes through libc, so that the executor sees it and can undo
 * it or retire the runner. Elsewhere it bypasses the executor, which would otherwise take the
 * snapshot early because of it. */
static long call(long number, long a, long b, long c, long d) {
  if (!this_run.by_reset) return sys_call(number, a, b, c, d, -1, 0);
  int error = errno;
  long result = syscall(number, a, b, c, d, -1L, 0L);
  if (result == -1) result = -errno;
  errno = error;
  return result;
}

static stack_t current_stack(void) {
  stack_t current = {.ss_flags = SS_DISABLE};
  SYS(sigaltstack, NULL, &current);
  return current;
}

static bool is_own(const stack_t *stack) {
  return own.start && !(stack->ss_flags & SS_DISABLE) && (uintptr_t)stack->ss_sp == own.start;
}

/* Makes `stack` this thread's, and the kernel's too unless the program has given it one. */
static bool adopt(struct range stack) {
  stack_t current = current_stack(), wanted = {(void *)stack.start, 0, stack.end - stack.start};
  if ((is_own(&current) || (current.ss_flags & SS_DISABLE)) &&
      call(SYS_sigaltstack, (long)&wanted, 0, 0, 0) != 0)
    return false;
  own = stack;
  return true;
}

static void unmap(struct range range) {
  if (range.start) call(SYS_munmap, (long)range.start, (long)(range.end - range.start), 0, 0);
}

static bool replace_stack(size_t size, size_t guard) {
  size_t whole = guard + size + GUARD_ABOVE;
  long start = call(SYS_mmap, 0, (long)whole, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK);
  if (sys_failed(start)) return false;
  struct range fresh = {start, start + whole}, stack = {start + guard, start + guard + size};
  bool ready = call(SYS_mprotect, (long)stack.start, (long)size, PROT_READ | PROT_WRITE, 0) == 0 &&
               (!poison_map || poison_map->cover(stack.start, stack.end)) && adopt(stack);
  unmap(ready ? mapping : fresh);
  if (ready) mapping = fresh;
  return ready;
}

static void widen(void) {
  size_t room = align_up(this_thread.stack.end - this_thread.stack.start, PAGE_BYTES);
  if (!roomy) roomy = replace_stack(room + SMALL_STACK, GUARD_BELOW);
}

/* Under a limit, room that no handler is known to need is left to the program. */
static bool has_address_space_to_spare(void) {
  struct rlimit space = {0}, data = {0};
  SYS(getrlimit, RLIMIT_AS, &space);
  SYS(getrlimit, RLIMIT_DATA, &data);
  return space.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY;
}

void signal_stack_init(void) {
  adopt(window.signal_stack);
  if (has_onstack_handlers) widen();
  if (has_threads) signal_stack_expect_threads();
}

void signal_stack_make_roomy(void) {
  has_onstack_handlers = true;
  stack_t current = current_stack();
  if (is_own(&current)) widen();
}

void signal_stack_expect_threads(void) {
  has_threads = true;
  if (own.start && !roomy && has_address_space_to_spare()) widen();
}

void signal_stack_begin_thread(void) {
  if (has_onstack_handlers || has_address_space_to_spare()) widen();
  if (!roomy) replace_stack(SMALL_STACK, SMALL_STACK);
}

void signal_stack_end_thread(void) {
  if (!mapping.start) return;
  stack_t current = current_stack(), none = {.ss_flags = SS_DISABLE};
  if (is_own(&current) && call(SYS_sigaltstack, (long)&none, 0, 0, 0) != 0) return;
  unmap(mapping);
  own = mapping = (struct range){0, 0};
}

INTERCEPT(int, sigaltstack, const stack_t *wanted, stack_t *old) {
  if (wanted) check_copied(wanted, sizeof *wanted);
  if (old) check_write(old, sizeof *old);
  int result = REAL(sigaltstack)(wanted, old);
  if (result != 0) return result;
  if (old && is_own(old)) *old = (stack_t){.ss_flags = SS_DISABLE};
  /* The program has given up its stack, so the runtime's comes back. */
  if (wanted && own.start && (current_stack().ss_flags & SS_DISABLE)) {
    if (has_onstack_handlers) widen();
    adopt(own);
  }
  return 0;
}
