#include "report/report.h"

#include "base/options.h"
#include "base/process.h"
#include "base/real.h"
#include "base/text.h"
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

/* The one report that this process makes. */
static struct {
  long author; /* a thread id */
  uintptr_t pcs[DEEPEST], pc, sp;
  size_t depth;
  const ucontext_t *context;
  const char *kind;
  uintptr_t dump_around;
  void (*print)(const void *details);
  const void *details;
} report;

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
  if (report.context && !report.depth && !frame->interrupted) return true;
  uintptr_t pc = frame->pc - !frame->interrupted;
  if (!report.pc && !symbols_in_runtime(pc)) {
    report.pc = pc;
    report.sp = frame->sp;
  }
  report.pcs[report.depth++] = pc;
  return report.depth < DEEPEST;
}

static void capture_stack(void) {
  report.depth = report.pc = 0;
  unwind_slowly(add_frame, NULL);
}

/* After a jump to a bad address the unwinder has nothing to go by, but if it was a call then the
 * return address is on top of the stack. */
static void capture_stack_at_fault(ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  uintptr_t pc = registers[REG_RIP], sp = registers[REG_RSP];
  if (!sys_readable(pc) || (uintptr_t)registers[REG_CR2] == pc) {
    uintptr_t caller = sys_readable(sp) ? *word_at(sp) : 0;
    report.pcs[report.depth++] = report.pc = pc;
    report.sp = sp;
    if (!sys_readable(caller)) return;
    registers[REG_RIP] = (greg_t)caller - 1;
    registers[REG_RSP] += 8;
    capture_stack();
    report.depth = lesser(report.depth + 1, DEEPEST);
    for (size_t i = report.depth; --i > 0;) report.pcs[i] = report.pcs[i - 1];
    registers[REG_RIP] = (greg_t)(report.pcs[0] = report.pc = pc);
    registers[REG_RSP] -= 8;
  } else {
    capture_stack();
  }
}

static void print_header(void) { output("==%ld==ERROR: AddressSanitizer: ", SYS(getpid, 0)); }

static void print_registers(void) {
  uintptr_t bp = report.context ? (uintptr_t)report.context->uc_mcontext.gregs[REG_RBP] : report.sp;
  output("pc 0x%012lx bp 0x%012lx sp 0x%012lx", report.pc, bp, report.sp);
}

/* What is known so far goes out first, in case the symbolizer meets damaged memory. */
static void print_stack(void) {
  output_flush();
  symbols_print_stack(report.pcs, report.depth);
  output_flush();
}

static long write_report(void *unused) {
  (void)unused;
  output("=================================================================\n");
  print_header();
  report.print(report.details);
  output("SUMMARY: AddressSanitizer: %s", report.kind);
  symbols_print_summary(report.pcs, report.depth);
  output("\n");
  if (report.dump_around) describe_words(report.dump_around);
  output("Reported by rettoken " PACKAGE_VERSION ", mode %s.\n", process_mode());
  output("==%ld==ABORTING\n", SYS(getpid, 0));
  output_flush();
  if (report_text_callback) report_text_callback(output_text());
  if (report_death_callback) report_death_callback();
  die();
}

/* A second error in the reporting thread ends the report; other threads wait for the end. */
static void become_author(void) {
  long self = SYS(gettid, 0), other = 0;
  while (!__atomic_compare_exchange_n(&report.author, &other, self, false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_RELAXED)) {
    if (other == self && this_thread.unwinding) {
      /* The stack is too damaged to walk further: go on with the frames found so far. */
      this_thread.unwinding = false;
      if (report.print) write_report(NULL);
    }
    if (other == self || SYS(tgkill, SYS(getpid, 0), other, 0) != 0) {
      output_flush();
      die();
    }
    SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
    other = 0;
  }
}

static REPORT run(const char *kind, void (*print)(const void *), const void *details,
                  const ucontext_t *context) {
  if (process.before_report) process.before_report();
  become_author();
  report.kind = kind;
  report.print = print;
  report.details = details;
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

static void print_access_lines(uintptr_t address, size_t size, bool write) {
  output("%s on address 0x%012lx at ", report.kind, address);
  print_registers();
  output("\n%s of size %zu at 0x%012lx thread T%u\n", write ? "WRITE" : "READ", size, address,
         this_thread.number);
  print_stack();
}

struct bad_access {
  const struct access *access;
  const struct stack_object *object;
};

static void print_access(const void *details) {
  const struct bad_access *bad = details;
  print_access_lines(bad->access->address, bad->access->size, bad->access->write);
  describe_address(report.dump_around = bad->access->bad_byte, bad->object);
}

void report_access(const struct access *access, const struct stack_object *object,
                   const ucontext_t *context) {
  run(describe_error_kind(access->bad_byte, object), print_access,
      &(struct bad_access){access, object}, context);
}

static void print_dead_variable(const void *details) {
  const struct access *use = details;
  print_access_lines(report.sp, use->size, use->write);
  output("The variable '%s' was kept in a register, so it has no address of its own.\n\n",
         (const char *)use->address);
}

void report_dead_variable(const char *name, size_t size, bool write) {
  run("stack-use-after-scope", print_dead_variable,
      &(struct access){(uintptr_t)name, size, write, 0}, NULL);
}

static void print_negative_size(const void *details) {
  const struct access *access = details;
  output("%s: (size=%ld)\n", report.kind, (long)access->size);
  print_stack();
  describe_address(access->address, NULL);
}

void report_negative_size(uintptr_t start, size_t size) {
  run("negative-size-param", print_negative_size, &(struct access){start, size, false, 0}, NULL);
}

static void print_overlap(const void *details) {
  const struct range *ranges = details;
  output("%s: memory ranges [0x%012lx,0x%012lx) and [0x%012lx, 0x%012lx) overlap\n", report.kind,
         ranges[0].start, ranges[0].end, ranges[1].start, ranges[1].end);
  print_stack();
  describe_address(ranges[0].start, NULL);
  describe_address(ranges[1].start, NULL);
}

void report_overlap(const char *function, struct range to, struct range from) {
  char kind[64];
  struct text name = text_on(kind, sizeof kind);
  text_add(&name, "%s-param-overlap", function);
  run(kind, print_overlap, (struct range[]){to, from}, NULL);
}

struct bad_free {
  enum free_error error;
  uintptr_t address;
  const struct claim *claim;
};

static void print_mismatch(const struct bad_free *bad, const struct block *block) {
  static const char *const allocators[] = {"malloc", "operator new", "operator new []"};
  static const char *const releasers[] = {"free", "operator delete", "operator delete []"};
  if (bad->error == FREE_WRONG_FAMILY) {
    output("%s (%s vs %s) on 0x%012lx\n", report.kind, allocators[block->family - FAMILY_MALLOC],
           releasers[bad->claim->family - FAMILY_MALLOC], bad->address);
    return;
  }
  output("%s on 0x%012lx in thread T%u:\n  object passed to delete has wrong type:\n", report.kind,
         bad->address, this_thread.number);
  if (bad->claim->size != SIZE_UNKNOWN && bad->claim->size != block->size)
    output("  size of the allocated type:   %zu bytes;\n"
           "  size of the deallocated type: %zu bytes.\n",
           block->size, bad->claim->size);
  else
    output("  alignment of the allocated type:   %u bytes;\n"
           "  alignment of the deallocated type: %zu bytes.\n",
           block->alignment_class ? 8U << block->alignment_class : HEAP_ALIGNMENT,
           bad->claim->alignment ?: HEAP_ALIGNMENT);
}

static void print_free(const void *details) {
  const struct bad_free *bad = details;
  struct block block = {0};
  heap_block_at((void *)bad->address, &block);
  if (bad->error == FREE_REDZONE_DAMAGED) {
    print_access_lines(report.dump_around = heap_damage((void *)bad->address), 1, true);
    output("The write came from code without checks. It was found here, as its block was freed.\n");
    if (block.start) describe_address(report.dump_around, NULL);
    return;
  }
  if (bad->error == FREE_TWICE)
    output("attempting double-free on 0x%012lx in thread T%u:\n", bad->address, this_thread.number);
  else if (bad->error == FREE_NOT_A_BLOCK)
    output("attempting free on address which was not malloc()-ed: 0x%012lx in thread T%u\n",
           bad->address, this_thread.number);
  else
    print_mismatch(bad, &block);
  print_stack();
  describe_address(bad->address, NULL);
}

void report_free(enum free_error error, const void *pointer, const struct claim *claim) {
  static const char *const kinds[] = {[FREE_NOT_A_BLOCK] = "bad-free",
                                      [FREE_TWICE] = "double-free",
                                      [FREE_WRONG_FAMILY] = "alloc-dealloc-mismatch",
                                      [FREE_WRONG_TYPE] = "new-delete-type-mismatch",
                                      [FREE_REDZONE_DAMAGED] = "heap-buffer-overflow"};
  run(kinds[error], print_free, &(struct bad_free){error, (uintptr_t)pointer, claim}, NULL);
}

static void print_not_owned(const void *pointer) {
  output("attempting to call %s() for pointer which is not owned: 0x%012lx\n",
         report.kind + sizeof "bad-" - 1, (uintptr_t)pointer);
  print_stack();
  describe_address((uintptr_t)pointer, NULL);
}

void report_not_owned(const char *function, const void *pointer) {
  char kind[64];
  struct text name = text_on(kind, sizeof kind);
  text_add(&name, "bad-%s", function);
  run(kind, print_not_owned, pointer, NULL);
}

static void print_no_memory(const void *size) {
  output("allocator is out of memory trying to allocate 0x%zx bytes\n", *(const size_t *)size);
  print_stack();
}

void report_no_memory(size_t size) { run("out-of-memory", print_no_memory, &size, NULL); }

enum { PAGE_FAULT = 14, FAULT_WRITE = 2 };

static void print_signal(const void *details) {
  const siginfo_t *info = details;
  const greg_t *registers = report.context->uc_mcontext.gregs;
  bool overflow = report.kind[0] == 's';
  output("%s on %saddress 0x%012lx (", report.kind, overflow ? "" : "unknown ",
         info->si_code > 0 ? (uintptr_t)info->si_addr : 0);
  print_registers();
  output(" T%u)\n", this_thread.number);
  if (!overflow && info->si_code > 0 && (info->si_signo == SIGSEGV || info->si_signo == SIGBUS)) {
    bool paging = registers[REG_TRAPNO] == PAGE_FAULT;
    long pid = SYS(getpid, 0);
    output("==%ld==The signal is caused by a %s memory access.\n", pid,
           paging && (registers[REG_ERR] & FAULT_WRITE) ? "WRITE" : "READ");
    if (!paging)
      output("==%ld==Hint: the address is unknown; it was misaligned or not canonical.\n", pid);
    else if ((uintptr_t)info->si_addr < PAGE_BYTES)
      output("==%ld==Hint: address points to the zero page.\n", pid);
  }
  print_stack();
}

static bool is_stack_overflow(const siginfo_t *info, const ucontext_t *context) {
  uintptr_t address = (uintptr_t)info->si_addr, sp = context->uc_mcontext.gregs[REG_RSP];
  if (info->si_signo != SIGSEGV || info->si_code <= 0 || address + PAGE_BYTES < sp) return false;
  if ((uintptr_t)context->uc_mcontext.gregs[REG_RIP] == address) return false;
  /* A large frame moves the stack pointer far out, and then touches any part of itself. */
  return address < sp + 0x10000
             ? !range_has(this_thread.stack, sp) || address < this_thread.stack.start + PAGE_BYTES
             : address < this_thread.stack.start && !sys_readable(sp);
}

void report_signal(const siginfo_t *info, const ucontext_t *context) {
  static const char *const names[] = {
      [SIGSEGV] = "SEGV", [SIGBUS] = "BUS", [SIGFPE] = "FPE", [SIGILL] = "ILL", [SIGABRT] = "ABRT"};
  run(is_stack_overflow(info, context) ? "stack-overflow" : names[info->si_signo], print_signal,
      info, context);
}

static void finish_note(void) {
  output_flush();
  output_forget();
  __atomic_store_n(&report.author, 0, __ATOMIC_RELEASE);
}

/* A death callback may print a stack too. */
static bool begin_note(void) {
  bool within_report = report.author == SYS(gettid, 0);
  if (!within_report) become_author();
  return !within_report;
}

void report_print_stack(void) {
  bool own = begin_note();
  report.context = NULL;
  capture_stack();
  print_stack();
  if (own) finish_note();
}

void report_print_address(uintptr_t address) {
  bool own = begin_note();
  describe_address(address, NULL);
  output_flush();
  if (own) finish_note();
}
