#include "engines/libfuzzer/library/memory.h"

#include "rettoken-abi.h"

#include <stdlib.h>

typedef void malloc_hook(const volatile void *block, size_t size);
typedef void free_hook(const volatile void *block);

void *__libc_malloc(size_t size);
void __libc_free(void *block);
void __lsan_disable(void);
void __lsan_enable(void);
int install_hooks(malloc_hook *, free_hook *) __asm__(RETTOKEN_ENTRY_PREFIX
                                                      "__sanitizer_install_malloc_and_free_hooks");

/* libFuzzer's objects go to glibc's heap, where they take no time for checks and no room in the
 * quarantine. */
void *operator_new(size_t size) __asm__("_Znwm");
void operator_delete(void *block) __asm__("_ZdlPv");
void operator_delete_sized(void *block) __asm__("_ZdlPvm") __attribute__((alias("_ZdlPv")));

void *operator_new(size_t size) {
  void *block = __libc_malloc(size);
  if (!block) abort();
  return block;
}

void operator_delete(void *block) { __libc_free(block); }

/* Its arrays are the buffers that the harness and a custom mutator get, so they need redzones. They
 * would look leaked, since the leak checker does not search glibc's heap. */
void *operator_new_array(size_t size) __asm__("_Znam");
void operator_delete_array(void *block) __asm__("_ZdaPv");

void *operator_new_array(size_t size) {
  __lsan_disable();
  void *block = malloc(size);
  __lsan_enable();
  if (!block) abort();
  return block;
}

void operator_delete_array(void *block) { free(block); }

/* libFuzzer's hooks hold each allocation to -malloc_limit_mb, and count allocations and frees with
 * atomic instructions. It looks for leaks only after a run with more of the former. So it is told
 * of large blocks at once, and of the rest only by their balance. Threads may spoil that count; the
 * check at exit then finds the leak. */
enum { SMALLEST_LIMIT = 1 << 20 };

static malloc_hook *on_malloc;
static free_hook *on_free;
static bool traces_all;
static long balance;

static void change_balance(long change) {
  __atomic_store_n(&balance, __atomic_load_n(&balance, __ATOMIC_RELAXED) + change,
                   __ATOMIC_RELAXED);
}

static void count_malloc(const volatile void *block, size_t size) {
  change_balance(1);
  if (size < SMALLEST_LIMIT) return;
  on_malloc(block, size);
  on_free(block);
}

static void count_free(const volatile void *block) {
  (void)block;
  change_balance(-1);
}

int __sanitizer_install_malloc_and_free_hooks(malloc_hook *for_malloc, free_hook *for_free);
int __sanitizer_install_malloc_and_free_hooks(malloc_hook *for_malloc, free_hook *for_free) {
  if (traces_all) return install_hooks(for_malloc, for_free);
  on_malloc = for_malloc;
  on_free = for_free;
  return install_hooks(count_malloc, count_free);
}

void memory_trace_all(void) { traces_all = true; }

void memory_begin_run(void) { __atomic_store_n(&balance, 0, __ATOMIC_RELAXED); }

void memory_end_run(void) {
  if (__atomic_load_n(&balance, __ATOMIC_RELAXED) > 0) on_malloc(NULL, 0);
}
