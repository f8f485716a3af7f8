#include "report/writer.h"

#include "arch/x86_64/context.h"
#include "arch/x86_64/higher_stack.h"
#include "base/campaign.h"
#include "base/mode.h"
#include "base/process.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "base/window.h"
#include "campaign/kept.h"
#include "common/options.h"
#include "common/text.h"
#include "report/debugger.h"
#include "report/describe.h"
#include "report/output.h"
#include "report/recovery.h"
#include "report/symbols.h"
#include "server/shared.h"
#include "server/verdict.h"

#include <errno.h>
#include <string.h>
#include <time.h>

enum {
  REPORT_STACK_BYTES = 4 << 20,
  BARE_REPORT_STACK_BYTES = 128 << 10, /* without the symbolizer */
  NEAR_NULL = 64 << 10,
};

void (*report_text_callback)(const char *text);
void (*report_death_callback)(void);

struct report report;

static struct {
  long reporter; /* a thread id */
  struct stack stack;
  size_t own_frames_left; /* if not 0, the walk ends after that many frames of the program's */
  void (*print)(const void *details);
  const void *details;
  uintptr_t ubsan_caller; /* for a finding of UBSan's: where it called the runtime */
  int silent_signal;      /* for a fatal signal that is only kept, not printed */
  bool keeping;           /* the text so far is for the kept report */
  bool printed, goes_on;
  bool has_own_stack, has_deadline;
  int deadline; /* a timer */
} writer;

static uint64_t bit_of(int signal) { return (uint64_t)1 << (signal - 1); }

static void restore_default_action(int signal) {
  const unsigned long default_action[4] = {0};
  uint64_t set = bit_of(signal);
  SYS(rt_sigaction, signal, default_action, NULL, sizeof set);
  SYS(rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
}

static void raise_with_default_action(int signal) {
  restore_default_action(signal);
  SYS(tgkill, SYS(getpid, 0), SYS(gettid, 0), signal);
}

/* Ends the process by SIGABRT if the report takes too long. A callback that never returns, or a
 * stderr that takes no more, would otherwise turn the crash into a hang, which afl-fuzz declares
 * after a second. Only the symbolizer may need longer. */
static void set_deadline(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGABRT};
  struct itimerspec limit = {.it_value = {options.symbolize ? 10 : 0, 500000000}};
  restore_default_action(SIGABRT);
  writer.has_deadline = SYS(timer_create, CLOCK_MONOTONIC, &event, &writer.deadline) == 0;
  if (writer.has_deadline) SYS(timer_settime, writer.deadline, 0, &limit, NULL);
}

static __attribute__((noreturn)) void die(void) {
  if (writer.silent_signal || options.abort_on_error)
    raise_with_default_action(writer.silent_signal ?: SIGABRT);
  /* Still alive, so another thread has just installed a handler again. A fuzzer counts only a
   * signal as a crash. */
  if (process.fuzzed) SYS(kill, SYS(getpid, 0), SIGKILL);
  for (;;) SYS(exit_group, options.exitcode ?: 1);
}

bool writer_fault_was_wild(const ucontext_t *context) {
  return context_fault_is_write(context) && context_fault_address(context) >= NEAR_NULL;
}

/* Ends a report that has gone as planned. A reset costs far less than a new runner, but not after a
 * write that has run wild: that may have hit what the reset relies on. */
static __attribute__((noreturn)) void end_run(void) {
  bool was_wild = report.context && writer_fault_was_wild(report.context);
  if (this_run.end_by_signal && this_run.failed && !was_wild && !writer.has_own_stack &&
      writer.reporter == SYS(gettid, 0)) {
    if (writer.has_deadline) SYS(timer_delete, writer.deadline);
    this_run.end_by_signal(writer.silent_signal ?: SIGABRT);
  }
  die();
}

static bool add_frame(const struct unwound_frame *frame, void *unused) {
  (void)unused;
  if (report.context && !writer.stack.depth && !frame->interrupted) return true;
  uintptr_t pc = frame->pc - !frame->interrupted;
  if (!report.pc && !symbols_in_runtime(pc)) {
    report.pc = pc;
    report.sp = frame->sp;
  }
  writer.stack.pcs[writer.stack.depth++] = pc;
  if (writer.own_frames_left && kept_counts_frame(pc) && --writer.own_frames_left == 0)
    return false;
  return writer.stack.depth < STACK_DEEPEST;
}

static void capture_stack(void) {
  writer.stack.depth = writer.stack.hidden_inlined = report.pc = 0;
  unwind_slowly(add_frame, NULL);
}

/* After a jump to a bad address the unwinder has nothing to go by, but if it was a call then the
 * return address is on top of the stack. */
static void capture_stack_at_fault(ucontext_t *context) {
  uintptr_t pc = context_pc(context), sp = context_sp(context);
  writer.stack.depth = 0;
  if (!sys_readable(pc) || context_fault_address(context) == pc) {
    uintptr_t slot = context_return_slot(context), caller = sys_readable(slot) ? *word_at(slot) : 0;
    writer.stack.pcs[writer.stack.depth++] = report.pc = pc;
    report.sp = sp;
    if (!sys_readable(caller)) return;
    context_set_pc(context, caller - 1);
    context_set_sp(context, context_callers_sp(context));
    capture_stack();
    writer.stack.depth = lesser(writer.stack.depth + 1, STACK_DEEPEST);
    for (size_t i = writer.stack.depth; --i > 0;) writer.stack.pcs[i] = writer.stack.pcs[i - 1];
    writer.stack.pcs[0] = report.pc = pc;
    context_set_pc(context, pc);
    context_set_sp(context, sp);
  } else {
    capture_stack();
  }
}

/* UBSan's frames are those up to the check's handler, which is at least three calls away. A static
 * libubsan cannot be told from the program, so one more of its frames may remain. */
static void drop_ubsan_frames(void) {
  enum { FEWEST = 3 };
  size_t first = 0;
  while (first < writer.stack.depth && writer.stack.pcs[first] + 1 != writer.ubsan_caller) first++;
  if ((first += FEWEST) >= writer.stack.depth) return;
  while (first + 1 < writer.stack.depth && !kept_counts_frame(writer.stack.pcs[first])) first++;
  writer.stack.depth -= first;
  memmove(writer.stack.pcs, writer.stack.pcs + first,
          writer.stack.depth * sizeof *writer.stack.pcs);
}

static void capture_error_stack(void) {
  this_thread.unwinding = false;
  if (report.context)
    capture_stack_at_fault((ucontext_t *)report.context);
  else
    capture_stack();
  if (writer.ubsan_caller) drop_ubsan_frames();
}

/* What is known so far goes out first, in case the symbolizer meets damaged memory. */
void writer_print_stack(void) {
  output_flush();
  symbols_print_error_stack(&writer.stack);
  output_flush();
}

void writer_print_origin(void) {
  output("Reported by rettoken " PACKAGE_VERSION ", mode %s.\n", mode_name());
}

REPORT writer_end_process(void) {
  debugger_note_death();
  if (report_death_callback) report_death_callback();
  end_run();
}

static void compose_report(void) {
  const char *tool = writer.ubsan_caller ? "UndefinedBehaviorSanitizer" : "AddressSanitizer";
  if (!writer.ubsan_caller)
    output("=================================================================\n"
           "==%ld==ERROR: %s: ",
           SYS(getpid, 0), tool);
  writer.print(writer.details);
  if (!writer.ubsan_caller) describe_threads();
  recovery_print_earlier();
  output("SUMMARY: %s: %s", tool, report.kind);
  symbols_print_summary(&writer.stack);
  output("\n");
  if (report.dump_around) describe_words(report.dump_around);
  writer_print_origin();
  if (!writer.goes_on) output("==%ld==ABORTING\n", SYS(getpid, 0));
}

/* Saves the text so far in the campaign's folder. It is also called after a fault in the middle of
 * a report, whose text has the stack trace by then. */
static void finish_keeping(void) {
  if (!writer.keeping) return;
  writer.keeping = false;
  kept_save(output_text());
  symbols_set_bare(false);
  output_forget();
}

static void keep_report(void) {
  writer.keeping = true;
  output_forget();
  output_hold();
  symbols_set_bare(true);
  compose_report();
  finish_keeping();
}

/* The report is kept before any of the program's callbacks can run. */
static long write_report(void *unused) {
  (void)unused;
  if (process.fuzzed && kept_is_new(report.kind, writer.stack.pcs, writer.stack.depth))
    keep_report();
  if (writer.silent_signal) end_run();
  if (process.fuzzed) set_deadline();
  if (campaign.fuzzer && !(shared && shared->greeted))
    message_warn("the program fails with %s before it takes any input; run it by hand to see where",
                 report.kind);
  if (!process.fuzzed && !writer.goes_on) debugger_trim_core();
  if (!writer.ubsan_caller) debugger_note_error();
  compose_report();
  output_flush();
  __atomic_store_n(&writer.printed, true, __ATOMIC_RELEASE);
  if (report_text_callback && !writer.ubsan_caller) report_text_callback(output_text());
  if (!writer.goes_on) writer_end_process();
  return 0;
}

static void sleep_a_millisecond(void) {
  SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* A second error in the reporting thread ends the report; other threads wait for the end. */
static void become_reporter(void) {
  long self = SYS(gettid, 0), other = 0;
  while (!__atomic_compare_exchange_n(&writer.reporter, &other, self, false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_RELAXED)) {
    if (other == self && this_thread.unwinding) {
      /* The stack is too damaged to walk further: go on with the frames found so far. */
      this_thread.unwinding = false;
      writer.goes_on = false;
      if (writer.print) write_report(NULL);
    }
    if (other == self || SYS(tgkill, SYS(getpid, 0), other, 0) != 0) {
      finish_keeping();
      output_flush();
      die();
    }
    sleep_a_millisecond();
    other = 0;
  }
}

/* Under a fuzzer the program's handlers must not run during a report, since they could jump away or
 * exit. The report's own faults and system calls need their signals, as does the fuzzer's kill. */
static void hold_signals(void) {
  uint64_t held = ~(bit_of(SIGSEGV) | bit_of(SIGSYS) | bit_of(SIGTERM));
  SYS(rt_sigprocmask, SIG_SETMASK, &held, NULL, sizeof held);
}

static void (*preparations[4])(void);
static size_t preparation_count;

void report_add_preparation(void (*function)(void)) {
  for (size_t i = 0; i < preparation_count; i++)
    if (preparations[i] == function) return;
  if (preparation_count == COUNT_OF(preparations)) sys_fatal("too many preparations for a report");
  preparations[preparation_count++] = function;
}

static bool find_programs_pc(const struct unwound_frame *frame, void *pc) {
  *(uintptr_t *)pc = frame->pc - !frame->interrupted;
  return symbols_in_runtime(frame->pc);
}

/* The program's seccomp filter may kill it at the report's first system call. So the error is first
 * named with no call but write. */
static void warn_of_filter(const char *kind, const ucontext_t *context) {
  static bool warned;
  if (__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED)) return;
  uintptr_t pc = context ? context_pc(context) : 0;
  if (!context) unwind_slowly(find_programs_pc, &pc);
  struct image image;
  bool known = image_holding(pc, &image);
  char line[256];
  struct text text = text_on(line, sizeof line);
  text_add(&text,
           "rettoken: %s at %s+0x%lx; if the report is missing, the program's seccomp filter has "
           "stopped it, so run the program without that\n",
           kind,
           !known                ? "0"
           : image.is_executable ? "the executable"
                                 : "a library",
           known ? pc - image.bias : pc);
  sys_write_all(2, line, text.length);
}

static void begin_report(const char *kind, void (*print)(const void *), const void *details,
                         const ucontext_t *context) {
  if (traits.may_have_filter && !process.fuzzed) warn_of_filter(kind, context);
  for (size_t i = 0; i < preparation_count; i++) preparations[i]();
  if (process.fuzzed) {
    __atomic_store_n(&this_run.failed, true, __ATOMIC_SEQ_CST);
    hold_signals();
    verdict_note_error();
  }
  become_reporter();
  report.kind = kind;
  writer.print = print;
  writer.details = details;
  report.context = context;
}

/* A report needs more stack than a thread or a coroutine may have, above all with the symbolizer.
 */
static bool stack_suffices(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  struct range stack = range_has(window.signal_stack, here) ? window.signal_stack : window.stack;
  return this_run.end_by_signal && !options.symbolize && !traits.has_coroutines &&
         range_has(stack, here) && here - stack.start >= BARE_REPORT_STACK_BYTES;
}

/* gdb calls a stack corrupt if a caller's frame lies below its callee's, unless a signal's frame is
 * between them. */
static void call_on(const char *stack, long (*function)(void *), void *argument) {
  uintptr_t top = (uintptr_t)stack + REPORT_STACK_BYTES;
  if (!stack)
    function(argument);
  else if (top < (uintptr_t)__builtin_frame_address(0))
    sys_call_on_stack(argument, function, top);
  else
    call_on_higher_stack(argument, function, top);
}

/* The caller may have been on the signal stack. The kernel takes that for unused once it has been
 * left, and would put the frame of a trapped system call over the caller's. */
static long call_without_signal_stack(void *function) {
  stack_t old;
  bool disabled = SYS(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &old) == 0;
  ((long (*)(void *))function)(NULL);
  if (disabled) SYS(sigaltstack, &old, NULL);
  return 0;
}

void writer_call_with_room(long (*function)(void *)) {
  char *stack = sys_map(REPORT_STACK_BYTES, false);
  call_on(stack, call_without_signal_stack, function);
  if (stack) sys_unmap(stack, REPORT_STACK_BYTES);
}

static REPORT finish_report(const struct stack *given) {
  if (given)
    writer.stack = *given;
  else
    capture_error_stack();
  char *stack = stack_suffices() ? NULL : sys_map(REPORT_STACK_BYTES, false);
  writer.has_own_stack = stack;
  call_on(stack, write_report, NULL);
  die();
}

REPORT writer_report(const char *kind, void (*print)(const void *), const void *details,
                     const ucontext_t *context) {
  begin_report(kind, print, details, context);
  finish_report(NULL);
}

REPORT writer_report_at(const char *kind, void (*print)(const void *), const void *details,
                        const struct stack *stack) {
  if (recovery_ignores_at(kind, stack)) recovery_end_run(true);
  begin_report(kind, print, details, NULL);
  finish_report(stack);
}

REPORT writer_report_ubsan(const char *kind, void (*print)(const void *), const void *details,
                           uintptr_t caller) {
  begin_report(kind, print, details, NULL);
  writer.ubsan_caller = caller;
  finish_report(NULL);
}

/* Most crashes repeat a known one. So at first only the few frames that identify a crash are
 * unwound, and the rest only if it is new. */
REPORT writer_keep_signal(const char *kind, void (*print)(const void *), const siginfo_t *info,
                          const ucontext_t *context) {
  begin_report(kind, print, info, context);
  writer.silent_signal = info->si_signo;
  writer.own_frames_left = KEPT_KEY_FRAMES;
  capture_error_stack();
  if (!kept_is_new(kind, writer.stack.pcs, writer.stack.depth)) end_run();
  writer.own_frames_left = 0;
  finish_report(NULL);
}

bool writer_is_busy(void) { return __atomic_load_n(&writer.reporter, __ATOMIC_ACQUIRE); }

bool report_is_underway(void) { return this_run.failed && writer.reporter == SYS(gettid, 0); }

REPORT report_instead_of_exit(void) {
  enum { PATIENCE_MS = 1000 };
  for (int waited = 0; waited < PATIENCE_MS && !report_is_underway(); waited++) {
    if (__atomic_load_n(&writer.printed, __ATOMIC_ACQUIRE)) break;
    sleep_a_millisecond();
  }
  die();
}

static void finish_printing(void) {
  output_flush();
  output_forget();
  __atomic_store_n(&writer.reporter, 0, __ATOMIC_RELEASE);
}

void writer_report_or_go_on(const char *kind, void (*print)(const void *), const void *details,
                            const ucontext_t *context, bool of_range) {
  enum recovery recovery = recovery_judge(kind, context, of_range);
  if (recovery == RECOVERY_NONE) writer_report(kind, print, details, context);
  if (recovery == RECOVERY_SILENT) return;
  int error = errno;
  begin_report(kind, print, details, context);
  writer.goes_on = true;
  capture_error_stack();
  writer_call_with_room(write_report);
  report = (struct report){0};
  writer.goes_on = writer.printed = false;
  finish_printing();
  errno = error;
}

/* Returns whether the caller has become the reporter only now. It may be so already, if a callback
 * of a report prints a stack trace. */
static bool begin_printing(void) {
  bool within_report = writer.reporter == SYS(gettid, 0);
  if (!within_report) become_reporter();
  return !within_report;
}

void writer_print_and_return(void (*print)(void *), void *data) {
  bool own = begin_printing();
  print(data);
  output_flush();
  if (own) finish_printing();
}

void report_print_stack(void) {
  bool own = begin_printing();
  struct report error = report;
  struct stack errors_stack = writer.stack;
  report.context = NULL;
  capture_stack();
  writer_print_stack();
  report = error;
  writer.stack = errors_stack;
  if (own) finish_printing();
}

void report_print_address(uintptr_t address) {
  bool own = begin_printing();
  describe_address(address, NULL);
  output_flush();
  if (own) finish_printing();
}
