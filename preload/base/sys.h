/* System calls that bypass libc, errno, the interceptors and the executors' watch.
 *
 * What they change is not put back between runs. Memory that belongs to the program, the heap's
 * included, is therefore mapped and protected through libc. */
#ifndef RETTOKEN_BASE_SYS_H
#define RETTOKEN_BASE_SYS_H

#include "base/message.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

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

struct range {
  uintptr_t start, end;
};
static inline bool range_has(struct range range, uintptr_t address) {
  return address - range.start < range.end - range.start;
}
static inline bool range_covers(struct range range, uintptr_t start, size_t size) {
  return range_has(range, start) && size <= range.end - start;
}

/* Returns the kernel's result: a negated errno on failure. */
long sys_call(long number, long a, long b, long c, long d, long e, long f);
#define SYS(name, ...) SYS_PADDED(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
  sys_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
static inline bool sys_failed(long result) { return (unsigned long)result > -4096UL; }

/* The code that makes the runtime's own system calls. */
static inline struct range sys_code(void) {
  extern const char __start_rettoken_unwatched[] __attribute__((visibility("hidden")));
  extern const char __stop_rettoken_unwatched[] __attribute__((visibility("hidden")));
  return (struct range){(uintptr_t)__start_rettoken_unwatched,
                        (uintptr_t)__stop_rettoken_unwatched};
}

/* Where a signal handler of the runtime returns to. The executor does not trap this return. */
void sys_signal_return(void);

/* Calls function(argument) on the stack that ends at `top`. Unwinders see both stacks. */
long sys_call_on_stack(void *argument, long (*function)(void *), uintptr_t top);

/* Zeroed memory that takes no room until it is touched; NULL on failure. It has guards, and lies
 * out of the reach of stray writes; see zone.h. */
void *sys_map(size_t size, bool shared);
/* Gives back all of a mapping from sys_map or zone.h. */
void sys_unmap(const void *memory, size_t size);
/* Zeroed memory that counts as mapped by the program, at `start` unless that is 0. Returns the
 * kernel's result. */
long sys_map_for_program(uintptr_t start, size_t size);
/* Faults in zero pages for writing, which costs less in bulk. It may do nothing. */
void sys_populate(uintptr_t start, uintptr_t end);
/* Whether the page that holds `address` can be read. */
bool sys_readable(uintptr_t address);
bool sys_write_all(int fd, const void *data, size_t size);

#endif
