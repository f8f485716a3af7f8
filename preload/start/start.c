/* Starts the runtime, moves the main thread into the window, and hears of each instrumented module.
 *
 * Libraries' constructors, and with them malloc, may come before anything here. */
#include "base/process.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/window.h"
#include "coverage/map.h"
#include "executor/server.h"
#include "heap/heap.h"
#include "intercept/allocation.h"
#include "intercept/check.h"
#include "intercept/forks.h"
#include "intercept/signals.h"
#include "leaks/leaks.h"
#include "poison/globals.h"
#include "poison/shadow.h"
#include "start/idle_options.h"
#include "tracing/plan.h"
#include "uninit/mode.h"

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
  signals_init();
  forks_init();
  if (options.detect_leaks) leaks_init();
  errno = error;
}

/* The loader has made the first stack executable if any file asked for that. */
static int wants_executable_stack(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_GNU_STACK && (info->dlpi_phdr[i].p_flags & PF_X)) return 1;
  return 0;
}

/* pthread_getattr_np, the dynamic loader and garbage collectors find the stack by this variable. */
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

/* For an executable that was built without the plugin. */
static int start_main(int argc, char **argv, char **environment) {
  idle_options_warn();
  server_start(program.argv);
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

static void choose_poison(void) {
  unsigned flags = traits.unit_flags, tokens = flags & (RETTOKEN_UNIT_TOKEN | RETTOKEN_UNIT_LITE);
  if ((flags & RETTOKEN_UNIT_SHADOW) && (flags & RETTOKEN_UNIT_TREE))
    sys_fatal("this program has parts in mode shadow and parts in mode tree; build all in one");
  if ((flags & RETTOKEN_UNIT_UNINIT) && (flags & (RETTOKEN_UNIT_SHADOW | RETTOKEN_UNIT_TREE)))
    sys_fatal("this program has parts in mode uninit and in mode shadow or tree; build all in one");
  if (!poison_map && (flags & RETTOKEN_UNIT_SHADOW)) {
    shadow_start();
    heap_use_map(&shadow_map);
  }
  if (!poison_map && (flags & RETTOKEN_UNIT_TREE)) heap_use_map(&tree_map);
  poison_exact = tokens != RETTOKEN_UNIT_LITE;
  poison_in_band = tokens || !poison_map;
}

/* They would hide variables from a garbage collector, and cannot hold a trampoline. */
static bool wants_fake_frames(void) {
  enum { NEVER, ALWAYS, WHERE_SAFE };
  if (options.detect_stack_use_after_return != WHERE_SAFE)
    return options.detect_stack_use_after_return == ALWAYS;
  return poison_map == &shadow_map && !process.fuzzed &&
         !(traits.unit_flags & RETTOKEN_UNIT_SEES_STACK) &&
         !dl_iterate_phdr(wants_executable_stack, NULL);
}

ENTRY(void, __rettoken_module, struct rettoken_module *module) {
  initialise();
  for (const uint32_t *unit = module->units; unit < module->units_end; unit++)
    traits.unit_flags |= *unit;
  if (!process.under_memcheck) choose_poison();
  uninit_add_module(module);
  module->fake_frames = wants_fake_frames();
  module->base = poison_base;
  globals_begin_module(module);
  coverage_add_module(module);
}

ENTRY(void, __rettoken_globals, const struct global *globals, size_t count) {
  globals_add(globals, count);
}

ENTRY(void, __rettoken_globals_end, const struct global *globals) { globals_end_module(globals); }

/* The executable's own constructors come next; they may start threads or read the input. */
ENTRY(void, __rettoken_module_ready, struct rettoken_module *module) {
  struct image image;
  if (program.argv && image_holding((uintptr_t)module, &image) && image.is_executable)
    server_start(program.argv);
}
