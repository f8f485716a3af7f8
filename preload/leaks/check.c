#include "leaks/check.h"

#include "arch/x86_64/frames.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/thread.h"
#include "heap/stack_depot.h"
#include "leaks/print.h"
#include "leaks/roots.h"
#include "leaks/suppressions.h"
#include "report/output.h"
#include "report/symbols.h"
#include "report/writer.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unwind.h>

EXPORT const char *__lsan_default_suppressions(void) __attribute__((weak));

/* A check runs on a stack of its own. The symbolizer needs much room, and pointers that the mark
 * phase left on the program's stack would hide leaks from a later check. */
enum { STACK_BYTES = 4 << 20 };
static char *stack;
static struct range dynamic_loader;

/* The registers in which the program's frames may still hold pointers. */
static const int callee_saved[] = {DWARF_CALLEE_SAVED};

struct check {
  uintptr_t outermost;
  bool passed_outermost;
  uintptr_t registers[COUNT_OF(callee_saved)];
  struct thread_view caller;
  const char *obstacle; /* why there is no result */
  struct leaks leaks;
};

void check_leaks_init(void) {
  roots_init();
  stack = sys_map(STACK_BYTES, false);
  /* AT_BASE is 0 if the loader was run as a program. */
  struct image image;
  if (image_holding(getauxval(AT_BASE) ?: (uintptr_t)real_find("__tls_get_addr"), &image))
    dynamic_loader = image.extent;
  if (options.suppressions[0]) suppressions_add_file(options.suppressions);
}

/* Takes the first frame outside the runtime, and then the caller of `outermost` if there is one. */
static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data) {
  struct check *check = data;
  if (check->passed_outermost ||
      (!check->caller.sp && !symbols_in_runtime(_Unwind_GetIP(context)))) {
    check->caller.sp = _Unwind_GetCFA(context);
    for (size_t i = 0; i < COUNT_OF(callee_saved); i++)
      check->registers[i] = _Unwind_GetGR(context, callee_saved[i]);
    if (check->passed_outermost || !check->outermost) return _URC_END_OF_STACK;
  }
  check->passed_outermost = _Unwind_GetRegionStart(context) == check->outermost;
  return _URC_NO_REASON;
}

static void view_caller(struct check *check) {
  stack_t signal_stack = {0};
  SYS(sigaltstack, NULL, &signal_stack);
  uintptr_t low = (uintptr_t)signal_stack.ss_sp, registers = (uintptr_t)check->registers;
  check->caller = (struct thread_view){
      .thread_pointer = (uintptr_t)__builtin_thread_pointer(),
      .stack = this_thread.stack,
      .signal_stack = {low, low + signal_stack.ss_size},
      .registers = {registers, registers + sizeof check->registers},
  };
  _Unwind_Backtrace(take_frame, check);
}

/* The dynamic loader keeps its blocks, dynamic TLS among them, in memory that is not a root. */
static bool is_exempt(uint32_t stack_id) {
  const struct stack_trace *stack_trace = stack_depot_get(stack_id);
  return !stack_trace || (stack_trace->owner & THREAD_EXEMPT) ||
         range_has(dynamic_loader, stack_trace->frames[0].pc) ||
         suppressions_have_matched(stack_id);
}

static const char *find_while_stopped(struct check *check) {
  static const char no_memory[] = "there is not enough memory";
  if (!mark_begin(is_exempt)) return no_memory;
  bool complete = roots_mark(&check->caller);
  if (!mark_end(&check->leaks)) return no_memory;
  return complete ? NULL : "/proc cannot be read";
}

/* Runs inside dl_iterate_phdr, so that no stopped thread holds the list of modules. */
static int find(struct dl_phdr_info *info, size_t size, void *data) {
  (void)info, (void)size;
  struct check *check = data;
  check->obstacle = stop_others() ? find_while_stopped(check) : "a thread could not be stopped";
  stop_end();
  return 1;
}

static bool any_suppressed(const struct leaks *leaks) {
  bool any = false;
  for (size_t i = 0; i < leaks->count; i++) any |= suppressions_match(leaks->items[i].stack_id);
  return any;
}

static void add_programs_suppressions(void) {
  static bool done;
  const char *text = !done && __lsan_default_suppressions ? __lsan_default_suppressions() : NULL;
  if (text) suppressions_add(text, strlen(text), "__lsan_default_suppressions");
  done = true;
}

/* The symbolizer cannot run while threads are stopped. So a leak that turns out to be suppressed
 * takes another mark, in which it is a root. */
static long find_and_print(void *data) {
  struct check *check = data;
  for (bool again = true; again;) {
    check->leaks = (struct leaks){0};
    dl_iterate_phdr(find, check);
    again = !check->obstacle && any_suppressed(&check->leaks);
    if (!again && !check->obstacle && check->leaks.count) print_leaks(&check->leaks);
    if (check->leaks.items) sys_unmap(check->leaks.items, check->leaks.mapped);
  }
  return 0;
}

static void check_as_reporter(void *data) {
  struct check *check = data;
  add_programs_suppressions();
  if (!stack || !check->caller.sp || !dynamic_loader.end)
    check->obstacle = "the stack or the dynamic loader cannot be examined";
  else if (!(check->obstacle = roots_obstacle()))
    sys_call_on_stack(check, find_and_print, (uintptr_t)stack + STACK_BYTES);
  if (check->obstacle) output("rettoken: leaks were not checked: %s\n", check->obstacle);
}

bool check_leaks(uintptr_t outermost) {
  int error = errno;
  struct check check = {.outermost = outermost};
  view_caller(&check);
  writer_print_and_return(check_as_reporter, &check);
  errno = error;
  return !check.obstacle && check.leaks.count;
}
