#include "report/writer.h"

#include "base/options.h"
#include "base/process.h"
#include "base/real.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "report/describe.h"
#include "report/output.h"
#include "report/symbols.h"

#include <time.h>

enum { DEEPEST = 250, REPORT_STACK_BYTES = 4 << 20 };

void (*report_text_callback)(const char *text);
void (*report_death_callback)(void);
EXPORT void __asan_on_error(void) __attribute__((weak));

struct report report;

static struct {
  long author; /* a thread id */
  uintptr_t pcs[DEEPEST];
  size_t depth;
  void (*print)(const void *details);
  const void *details;
} writer;

static __attribute__((noreturn)) void die(void) {
  if (options.abort_on_error) {
    const unsigned long default_action[4] = {0}, abort_signal = 1UL << (SIGABRT - 1);
    SYS(rt_sigaction, SIGABRT, default_action, NULL, sizeof abort_signal);
    SYS(rt_sigprocmask, SIG_UNBLOCK, &abort_signal, NULL, sizeof abort_signal);
    SYS(tgkill, SYS(getpid, 0), SYS(gettid, 0), SIGABRT);
  }
  for (;;) SYS(exit_group, options.exitcode ?: 1);
}

static bool add_frame(const struct unwound_frame *frame, void *unused) {
  (void)unused;
  if (report.context && !writer.depth && !frame->interrupted) return true;
  uintptr_t pc = frame->pc - !frame->interrupted;
  if (!report.pc && !symbols_in_runtime(pc)) {
    report.pc = pc;
    report.sp = frame->sp;
  }
  writer.pcs[writer.depth++] = pc;
  return writer.depth < DEEPEST;
}

static void capture_stack(void) {
  writer.depth = report.pc = 0;
  unwind_slowly(add_frame, NULL);
}

/* After a jump to a bad address the unwinder has nothing to go by, but if it was a call then the
 * return address is on top of the stack. */
static void capture_stack_at_fault(ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  uintptr_t pc = registers[REG_RIP], sp = registers[REG_RSP];
  if (!sys_readable(pc) || (uintptr_t)registers[REG_CR2] == pc) {
    uintptr_t caller = sys_readable(sp) ? *word_at(sp) : 0;
    writer.pcs[writer.depth++] = report.pc = pc;
    report.sp = sp;
    if (!sys_readable(caller)) return;
    registers[REG_RIP] = (greg_t)caller - 1;
    registers[REG_RSP] += 8;
    capture_stack();
    writer.depth = lesser(writer.depth + 1, DEEPEST);
    for (size_t i = writer.depth; --i > 0;) writer.pcs[i] = writer.pcs[i - 1];
    registers[REG_RIP] = (greg_t)(writer.pcs[0] = report.pc = pc);
    registers[REG_RSP] -= 8;
  } else {
    capture_stack();
  }
}

static void print_header(void) { output("==%ld==ERROR: AddressSanitizer: ", SYS(getpid, 0)); }

/* What is known so far goes out first, in case the symbolizer meets damaged memory. */
void writer_print_stack(void) {
  output_flush();
  symbols_print_stack(writer.pcs, writer.depth);
  output_flush();
}

void writer_print_origin(void) {
  output("Reported by rettoken " PACKAGE_VERSION ", mode %s.\n", process_mode());
}

REPORT writer_end_process(void) {
  if (report_death_callback) report_death_callback();
  die();
}

static long write_report(void *unused) {
  (void)unused;
  output("=================================================================\n");
  print_header();
  writer.print(writer.details);
  output("SUMMARY: AddressSanitizer: %s", report.kind);
  symbols_print_summary(writer.pcs, writer.depth);
  output("\n");
  if (report.dump_around) describe_words(report.dump_around);
  writer_print_origin();
  output("==%ld==ABORTING\n", SYS(getpid, 0));
  output_flush();
  if (report_text_callback) report_text_callback(output_text());
  writer_end_process();
}

/* A second error in the reporting thread ends the report; other threads wait for the end. */
static void become_author(void) {
  long self = SYS(gettid, 0), other = 0;
  while (!__atomic_compare_exchange_n(&writer.author, &other, self, false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_RELAXED)) {
    if (other == self && this_thread.unwinding) {
      /* The stack is too damaged to walk further: go on with the frames found so far. */
      this_thread.unwinding = false;
      if (writer.print) write_report(NULL);
    }
    if (other == self || SYS(tgkill, SYS(getpid, 0), other, 0) != 0) {
      output_flush();
      die();
    }
    SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
    other = 0;
  }
}

REPORT writer_report(const char *kind, void (*print)(const void *), const void *details,
                     const ucontext_t *context) {
  if (process.before_report) process.before_report();
  become_author();
  report.kind = kind;
  writer.print = print;
  writer.details = details;
  report.context = context;
  if (__asan_on_error) __asan_on_error();
  this_thread.unwinding = false;
  if (context)
    capture_stack_at_fault((ucontext_t *)context);
  else
    capture_stack();
  /* The symbolizer needs more stack than a thread or a coroutine may have. */
  char *stack = sys_map(REPORT_STACK_BYTES, false);
  if (stack) sys_call_on_stack(NULL, write_report, (uintptr_t)stack + REPORT_STACK_BYTES);
  write_report(NULL);
  die();
}

static void finish_note(void) {
  output_flush();
  output_forget();
  __atomic_store_n(&writer.author, 0, __ATOMIC_RELEASE);
}

/* A death callback may print a stack too. */
static bool begin_note(void) {
  bool within_report = writer.author == SYS(gettid, 0);
  if (!within_report) become_author();
  return !within_report;
}

void writer_note(void (*print)(void *), void *data) {
  bool own = begin_note();
  print(data);
  output_flush();
  if (own) finish_note();
}

void report_print_stack(void) {
  bool own = begin_note();
  report.context = NULL;
  capture_stack();
  writer_print_stack();
  if (own) finish_note();
}

void report_print_address(uintptr_t address) {
  bool own = begin_note();
  describe_address(address, NULL);
  output_flush();
  if (own) finish_note();
}
