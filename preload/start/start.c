/* Starts the runtime, moves the main thread into the window, and hears of each instrumented module.
 *
 * Libraries' constructors, and with them malloc, may come before anything here. */
#include "engines/libfuzzer/start.h"
#include "base/process.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/window.h"
#include "coverage/map.h"
#include "executor/discard/discard.h"
#include "executor/server.h"
#include "heap/heap.h"
#include "intercept/allocation.h"
#include "intercept/check.h"
#include "intercept/forks.h"
#include "intercept/signals.h"
#include "leaks/leaks.h"
#include "limits/memory.h"
#include "limits/timeout.h"
#include "modes/select.h"
#include "poison/fake_frames.h"
#include "poison/globals.h"
#include "poison/loop_areas.h"
#include "poison/poison.h"
#include "poison/thread_locals.h"
#include "pools/pools.h"
#include "report/debugger.h"
#include "report/recovery.h"
#include "server/shared.h"
#include "start/idle_options.h"
#include "start/ledger.h"
#include "start/waiting_parent.h"
#include "tracing/plan.h"

#include <errno.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

typedef int main_function(int, char **, char **);
DECLARE_REAL(int, __libc_start_main, main_function *, int, char **, void *, void *, void *, void *);
extern void *__libc_stack_end;

static struct {
  main_function *main;
  int argc;
  char **argv;
  void *init, *fini, *loader_fini, *stack_end;
} program;

__attribute__((constructor)) static void initialise(void) {
  static bool done;
  if (done) return;
  done = true;
  int error = errno;
  heap_init();
  real_resolve_all();
  check_init();
  operators_init();
  hooks_init();
  signals_init();
  forks_init();
  memory_limit_init();
  if (options.detect_leaks) leaks_init();
  recovery_init();
  debugger_init();
  errno = error;
}

/* A callback of dl_iterate_phdr: whether this file asks for an executable stack. */
static int wants_executable_stack(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_GNU_STACK && (info->dlpi_phdr[i].p_flags & PF_X)) return 1;
  return 0;
}

/* Makes the main thread's new stack pass for the one that the kernel gave it. pthread_getattr_np,
 * the dynamic loader and garbage collectors find the stack by __libc_stack_end. */
static void announce_stack(void) {
  struct range stack = window.stack;
  struct range variable = {(uintptr_t)&__libc_stack_end, (uintptr_t)(&__libc_stack_end + 1)};
  struct image image;
  if (image_holding(variable.start, &image) && image_set_writable(&image, variable, true)) {
    __libc_stack_end = (void *)stack.end;
    image_set_writable(&image, variable, false);
  }
  if (dl_iterate_phdr(wants_executable_stack, NULL))
    SYS(mprotect, stack.start, stack.end - stack.start, PROT_READ | PROT_WRITE | PROT_EXEC);
  (void)VALGRIND_STACK_REGISTER(stack.start, stack.end);
}

static void start_executor(void) {
  static bool started;
  if (started) return;
  started = true;
  if (discard_prepare()) waiting_parent_start(discard_finish_run);
  server_start(program.argv);
  if (!shared) timeout_start();
}

/* Runs in the place of main. It starts the fork server for an executable that was built without the
 * plugin; in others __rettoken_module_ready has come first. */
static int start_main(int argc, char **argv, char **environment) {
  idle_options_warn();
  libfuzzer_warn_if_idle();
  start_executor();
  if (!process.under_memcheck) return program.main(argc, argv, environment);
  /* After a tail call Memcheck would take our old frame for main's initialised variables. */
  volatile int status = program.main(argc, argv, environment);
  return status;
}

static long start_libc(void *unused) {
  (void)unused;
  return REAL(__libc_start_main)(start_main, program.argc, program.argv, program.init, program.fini,
                                 program.loader_fini, program.stack_end);
}

REPLACE(int, __libc_start_main, main_function *main, int argc, char **argv, void *init, void *fini,
        void *loader_fini, void *stack_end) {
  program.main = main;
  program.argc = argc;
  program.argv = argv;
  program.init = init;
  program.fini = fini;
  program.loader_fini = loader_fini;
  program.stack_end = stack_end;
  initialise();
  announce_stack();
  plan_carry_out();
  return (int)sys_call_on_stack(NULL, start_libc, window.stack.end);
}

/* Fake frames hold a function's variables off the stack, so that a use after its return is found.
 * By default they are avoided where they break programs: they would hide variables from a garbage
 * collector, and mislead code that measures the stack. */
static bool wants_fake_frames(enum mode_checks checks) {
  enum { NEVER, ALWAYS, WHERE_SAFE };
  if (process.under_memcheck || !(modes_present() & modes_with_checks(checks))) return false;
  if (options.detect_stack_use_after_return != WHERE_SAFE)
    return options.detect_stack_use_after_return == ALWAYS;
  if (traits.unit_flags & RETTOKEN_UNIT_SEES_STACK) return false;
  /* Those of GCC's own instrumentation are too slow for a fuzzer. They also take in the trampoline
   * of a nested function, which needs an executable stack. */
  return checks != CHECKS_ASAN ||
         (!process.fuzzed && !dl_iterate_phdr(wants_executable_stack, NULL));
}

/* Each instrumented executable or library calls this from its first constructor. */
ENTRY(void, __rettoken_module, struct rettoken_module *module) {
  initialise();
  for (const uint32_t *unit = module->units; unit < module->units_end; unit++) {
    traits.unit_flags |= *unit;
    pools_add_unit(*unit);
  }
  modes_add_module(module);
  module->fake_frames = wants_fake_frames(CHECKS_ASAN);
  fake_frames_add_module(module, wants_fake_frames(CHECKS_TOKENS));
  loop_areas_add_module(module);
  module->base = poison_base;
  globals_begin_module(module);
  if (!ledger_add_module(module)) coverage_add_module(module);
  if (process.by_libfuzzer) libfuzzer_add_module(module);
}

ENTRY(void, __rettoken_globals, const struct global *globals, size_t count) {
  globals_add(globals, count);
}

ENTRY(void, __rettoken_globals_end, const struct global *globals) { globals_end_module(globals); }

ENTRY(void, __rettoken_padded, const struct rettoken_padded *list,
      const struct rettoken_padded *end) {
  globals_add_padded(list, end);
}

ENTRY(void, __rettoken_padded_end, const struct rettoken_padded *list,
      const struct rettoken_padded *end) {
  thread_locals_remove(end);
  globals_end_module(list);
}

/* Called once a module's globals are registered. For the executable, the fork server starts here:
 * the program's own constructors come next, and they may start threads or read the input. */
ENTRY(void, __rettoken_module_ready, struct rettoken_module *module) {
  struct image image;
  if (program.argv && image_holding((uintptr_t)module, &image) && image.is_executable)
    start_executor();
}
