/* The wording of each kind of error. writer.c does the rest. */
#include "report/report.h"

#include "arch/x86_64/context.h"
#include "base/thread.h"
#include "common/options.h"
#include "common/text.h"
#include "report/describe.h"
#include "report/output.h"
#include "report/recovery.h"
#include "report/writer.h"

static void print_registers(void) {
  uintptr_t bp = report.context ? context_frame_pointer(report.context) : report.sp;
  output("pc 0x%012lx bp 0x%012lx sp 0x%012lx", report.pc, bp, report.sp);
}

void report_print_access(uintptr_t address, size_t size, bool write) {
  output("%s on address 0x%012lx at ", report.kind, address);
  print_registers();
  output("\n%s of size %zu at 0x%012lx thread T%u\n", write ? "WRITE" : "READ", size, address,
         this_thread.number);
  writer_print_stack();
}

struct bad_access {
  const struct access *access;
  const struct stack_object *object;
};

static void print_access(const void *details) {
  const struct bad_access *bad = details;
  report_print_access(bad->access->address, bad->access->size, bad->access->write);
  describe_address(report.dump_around = bad->access->bad_byte, bad->object);
}

void report_access(const struct access *access, const struct stack_object *object,
                   const ucontext_t *context) {
  writer_report_or_go_on(describe_error_kind(access->bad_byte, object), print_access,
                         &(struct bad_access){access, object}, context, true);
}

static void print_dead_variable(const void *details) {
  const struct access *use = details;
  report_print_access(report.sp, use->size, use->write);
  output("The variable '%s' was kept in a register, so it has no address of its own.\n\n",
         (const char *)use->address);
}

void report_dead_variable(const char *name, size_t size, bool write) {
  writer_report_or_go_on("stack-use-after-scope", print_dead_variable,
                         &(struct access){(uintptr_t)name, size, write, 0}, NULL, false);
}

static void print_negative_size(const void *details) {
  const struct access *access = details;
  output("%s: (size=%ld)\n", report.kind, (long)access->size);
  writer_print_stack();
  describe_address(access->address, NULL);
}

void report_negative_size(uintptr_t start, size_t size) {
  writer_report_at("negative-size-param", print_negative_size,
                   &(struct access){start, size, false, 0}, NULL);
}

static void print_overlap(const void *details) {
  const struct range *ranges = details;
  output("%s: memory ranges [0x%012lx,0x%012lx) and [0x%012lx, 0x%012lx) overlap\n", report.kind,
         ranges[0].start, ranges[0].end, ranges[1].start, ranges[1].end);
  writer_print_stack();
  describe_address(ranges[0].start, NULL);
  describe_address(ranges[1].start, NULL);
}

void report_overlap(const char *function, struct range to, struct range from) {
  char kind[64];
  struct text name = text_on(kind, sizeof kind);
  text_add(&name, "%s-param-overlap", function);
  writer_report_or_go_on(kind, print_overlap, (struct range[]){to, from}, NULL, true);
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
    report_print_access(report.dump_around = heap_damage((void *)bad->address), 1, true);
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
  writer_print_stack();
  describe_address(bad->address, NULL);
}

void report_free(enum free_error error, const void *pointer, const struct claim *claim) {
  static const char *const kinds[] = {[FREE_NOT_A_BLOCK] = "bad-free",
                                      [FREE_TWICE] = "double-free",
                                      [FREE_WRONG_FAMILY] = "alloc-dealloc-mismatch",
                                      [FREE_WRONG_TYPE] = "new-delete-type-mismatch",
                                      [FREE_REDZONE_DAMAGED] = "heap-buffer-overflow"};
  writer_report_or_go_on(kinds[error], print_free,
                         &(struct bad_free){error, (uintptr_t)pointer, claim}, NULL, false);
}

static void print_not_owned(const void *pointer) {
  output("attempting to call %s() for pointer which is not owned: 0x%012lx\n",
         report.kind + sizeof "bad-" - 1, (uintptr_t)pointer);
  writer_print_stack();
  describe_address((uintptr_t)pointer, NULL);
}

void report_not_owned(const char *function, const void *pointer) {
  char kind[64];
  struct text name = text_on(kind, sizeof kind);
  text_add(&name, "bad-%s", function);
  writer_report_or_go_on(kind, print_not_owned, pointer, NULL, false);
}

static void print_no_memory(const void *size) {
  output("allocator is out of memory trying to allocate 0x%zx bytes\n", *(const size_t *)size);
  writer_print_stack();
}

void report_no_memory(size_t size) {
  writer_report_at("out-of-memory", print_no_memory, &size, NULL);
}

/* The address that the program was about to access. */
static uintptr_t fault_address(const siginfo_t *info) {
  uintptr_t address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
  return info->si_signo == SIGSEGV ? poison_checked_address(address) : address;
}

static void print_signal(const void *details) {
  const siginfo_t *info = details;
  bool overflow = report.kind[0] == 's';
  output("%s on %saddress 0x%012lx (", report.kind, overflow ? "" : "unknown ",
         fault_address(info));
  print_registers();
  output(" T%u)\n", this_thread.number);
  if (!overflow && info->si_code > 0 && (info->si_signo == SIGSEGV || info->si_signo == SIGBUS)) {
    bool paging = context_is_page_fault(report.context);
    long pid = SYS(getpid, 0);
    output("==%ld==The signal is caused by a %s memory access.\n", pid,
           paging && context_fault_is_write(report.context) ? "WRITE" : "READ");
    if (!paging)
      output("==%ld==Hint: the address is unknown; it was misaligned or not canonical.\n", pid);
    else if (fault_address(info) < PAGE_BYTES)
      output("==%ld==Hint: address points to the zero page.\n", pid);
  }
  writer_print_stack();
}

static bool is_stack_overflow(const siginfo_t *info, const ucontext_t *context) {
  uintptr_t address = (uintptr_t)info->si_addr, sp = context_sp(context);
  if (info->si_signo != SIGSEGV || info->si_code <= 0 || address + PAGE_BYTES < sp) return false;
  if (context_pc(context) == address) return false;
  /* A large frame moves the stack pointer far out, and then touches any part of itself. */
  return address < sp + 0x10000
             ? !range_has(this_thread.stack, sp) || address < this_thread.stack.start + PAGE_BYTES
             : address < this_thread.stack.start && !sys_readable(sp);
}

static const char *kind_of_signal(const siginfo_t *info, const ucontext_t *context) {
  static const char *const names[] = {[SIGSEGV] = "SEGV", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
                                      [SIGILL] = "ILL",   [SIGABRT] = "ABRT", [SIGTRAP] = "TRAP"};
  return is_stack_overflow(info, context) ? "stack-overflow" : names[info->si_signo];
}

/* After a jump to a bad address there is no place, and no stack to unwind. */
void report_excuse_signal(const siginfo_t *info, const ucontext_t *context) {
  if (!options.ignore[0] || writer_is_busy()) return;
  if (sys_readable(context_pc(context)) && recovery_ignores(kind_of_signal(info, context), context))
    recovery_end_run(!writer_fault_was_wild(context));
}

void report_signal(const siginfo_t *info, const ucontext_t *context) {
  writer_report(kind_of_signal(info, context), print_signal, info, context);
}

void report_signal_silently(const siginfo_t *info, const ucontext_t *context) {
  writer_keep_signal(kind_of_signal(info, context), print_signal, info, context);
}
