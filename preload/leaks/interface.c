/* When leaks are checked: at exit, and through <sanitizer/lsan_interface.h>. */
#include "base/real.h"
#include "base/thread.h"
#include "heap/heap.h"
#include "heap/stack_depot.h"
#include "leaks/check.h"
#include "leaks/leaks.h"
#include "leaks/roots.h"
#include "report/writer.h"

#include <stdio.h>
#include <stdlib.h>

EXPORT int __lsan_is_turned_off(void) __attribute__((weak));

static uintptr_t exit_function; /* 0 until leaks_init */

static bool is_wanted(void) {
  return exit_function && options.detect_leaks && !(__lsan_is_turned_off && __lsan_is_turned_off());
}

/* The check that ends the process if it finds leaks. As in LeakSanitizer it runs only once: at
 * exit, or earlier if the program asks. */
static void check_finally(uintptr_t outermost) {
  static bool done;
  if (__atomic_exchange_n(&done, true, __ATOMIC_RELAXED) || !is_wanted()) return;
  if (!check_leaks(outermost)) return;
  fcloseall(); /* It flushes as exit would: without waiting for a stream that a thread holds. */
  writer_end_process();
}

static void at_exit(int status, void *unused) {
  (void)status, (void)unused;
  check_finally(exit_function);
}

/* Handlers run in reverse order, so this one follows the destructors of every module. */
void leaks_init(void) {
  check_leaks_init();
  exit_function = (uintptr_t)real_find("exit");
  on_exit(at_exit, NULL);
}

PUBLIC_ENTRY(void, __lsan_do_leak_check, void) { check_finally(0); }
PUBLIC_ENTRY(int, __lsan_do_recoverable_leak_check, void) { return is_wanted() && check_leaks(0); }

PUBLIC_ENTRY(void, __lsan_disable, void) { thread_begin_exemption(); }
PUBLIC_ENTRY(void, __lsan_enable, void) { thread_end_exemption(); }

PUBLIC_ENTRY(void, __lsan_ignore_object, const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  struct block block;
  if (!options.detect_leaks) return;
  bool found = (sys_readable(address - 8) && heap_block_at(pointer, &block)) ||
               heap_block_near(address, &block);
  if (found && block.family != FAMILY_FREED && address - block.start <= block.size)
    heap_change_stack_id((void *)block.start, stack_depot_exempted(block.allocated_by));
}

static struct range region_of(const void *start, size_t size) {
  return (struct range){(uintptr_t)start, (uintptr_t)start + lesser(size, ~(uintptr_t)start)};
}

PUBLIC_ENTRY(void, __lsan_register_root_region, const void *start, size_t size) {
  heap_init();
  if (options.detect_leaks) roots_add_region(region_of(start, size));
}
PUBLIC_ENTRY(void, __lsan_unregister_root_region, const void *start, size_t size) {
  if (options.detect_leaks) roots_remove_region(region_of(start, size));
}
