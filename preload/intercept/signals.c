/* Some faults are the runtime's: a use of a freed block's protected pages, or a check that touches
 * a bad address just before the access does. So our SIGSEGV handler stays installed, and calls the
 * program's own for the rest. */
#include "intercept/signals.h"

#include "base/moved.h"
#include "base/options.h"
#include "base/process.h"
#include "base/window.h"
#include "intercept/intercept.h"
#include "poison/shadow.h"
#include "report/report.h"

#include <errno.h>
#include <string.h>

extern const char slow_path_load[] __attribute__((visibility("hidden")));
extern const char slow_path_judge[] __attribute__((visibility("hidden")));

static bool installed;
static struct sigaction programs; /* what the program believes its action for SIGSEGV to be */

static int install_segv(const struct sigaction *wanted);

/* If `pc` is at an inline check's compare: where its branch goes if taken, and if not. */
static bool decode_check(const uint8_t *pc, greg_t *cold, greg_t *back) {
  static const uint8_t cold_start[] = {0x4c, 0x89, 0x5c, 0x24, 0xf0}; /* mov %r11, -16(%rsp) */
  enum { REX_B = 0x41, COMPARE = 0x80, LONGEST = 15 };
  if (!sys_readable((uintptr_t)pc) || !sys_readable((uintptr_t)pc + LONGEST - 1)) return false;
  pc += *pc == REX_B;
  unsigned mode = pc[1] >> 6, operation = pc[1] >> 3 & 7, has_index = (pc[1] & 7) == 4;
  const uint8_t *branch = pc + 3 + has_index + (mode == 2 ? 4 : mode == 1);
  if (*pc != COMPARE || operation != 7 || branch[-1] != RETTOKEN_MARK) return false;
  int32_t distance = (int8_t)branch[1]; // NOLINT(bugprone-signed-char-misuse): it is signed
  bool is_short = branch[0] == 0x74;
  if (!is_short && (branch[0] != 0x0f || branch[1] != 0x84)) return false;
  if (!is_short) memcpy(&distance, branch + 2, sizeof distance);
  *back = (greg_t)(branch + (is_short ? 2 : 6));
  *cold = *back + distance;
  return sys_readable(*cold) && sys_readable(*cold + sizeof cold_start - 1) &&
         memcmp((const void *)*cold, cold_start, sizeof cold_start) == 0;
}

/* Returns true if the thread can go on. */
static bool handle_own_fault(const siginfo_t *info, ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs, cold, back;
  uintptr_t address = (uintptr_t)info->si_addr;
  if (info->si_code <= 0) return false;
  if (registers[REG_RIP] == (greg_t)slow_path_load) {
    registers[REG_RIP] = (greg_t)slow_path_judge;
    return true;
  }
  if (poison_map == &shadow_map && info->si_code == SEGV_MAPERR && shadow_mend_fault(address))
    return true;
  bool freed = info->si_code == SEGV_ACCERR && heap_protects(address);
  /* The slow path knows the access's size; or else the access itself will fault, more exactly. */
  if (decode_check((const uint8_t *)registers[REG_RIP], &cold, &back)) {
    registers[REG_RIP] = freed ? cold : back;
    return true;
  }
  if (freed)
    report_access(&(struct access){address, 1, registers[REG_ERR] & 2, address}, NULL, context);
  return false;
}

static greg_t *pc_of(void *context) { return &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]; }

static void on_fatal(int number, siginfo_t *info, void *context) {
  (void)number;
  *pc_of(context) = (greg_t)moved_to_original(*pc_of(context));
  report_signal(info, context);
}

static bool is_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

enum handling { LEFT_ALONE, REPORTED, ALWAYS_REPORTED };

static enum handling handling_of(int number) {
  switch (number) {
  case SIGSEGV: return options.handle_segv;
  case SIGBUS: return options.handle_sigbus;
  case SIGFPE: return options.handle_sigfpe;
  case SIGILL: return options.handle_sigill;
  case SIGABRT: return options.handle_abort;
  default: return LEFT_ALONE;
  }
}

INTERCEPT(int, sigaction, int number, const struct sigaction *action, struct sigaction *old) {
  if (action) check_copied(action, sizeof *action);
  if (old) check_write(old, sizeof *old);
  if (handling_of(number) == ALWAYS_REPORTED) action = NULL;
  if (number != SIGSEGV || !installed) {
    if (action && is_handler(action)) process.has_signal_handlers = true;
    int result = REAL(sigaction)(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_fatal) *old = (struct sigaction){0};
    return result;
  }
  struct sigaction previous = programs;
  if (action && install_segv(action) != 0) return -1;
  if (old) *old = previous;
  return 0;
}

static void handle_segv(int number, siginfo_t *info, void *context) {
  if (handle_own_fault(info, context)) return;
  struct sigaction action = programs;
  if (is_handler(&action)) {
    if (action.sa_flags & SA_RESETHAND) install_segv(&(struct sigaction){0});
    action.sa_sigaction(number, info, context);
    return;
  }
  if (action.sa_handler == SIG_IGN && info->si_code <= 0) return;
  if (options.handle_segv) report_signal(info, context);
  REAL(sigaction)(SIGSEGV, &(struct sigaction){0}, NULL);
  if (info->si_code <= 0) raise(SIGSEGV);
}

static void on_segv(int number, siginfo_t *info, void *context) {
  greg_t *pc = pc_of(context), ran = *pc, shown = *pc = (greg_t)moved_to_original(ran);
  handle_segv(number, info, context);
  *pc = *pc == shown ? ran : (greg_t)moved_to_copy(*pc);
}

/* A report's own fault must reach the handler too, hence SA_NODEFER. */
enum { REPORTING_FLAGS = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };

static int install_segv(const struct sigaction *wanted) {
  struct sigaction ours = {.sa_sigaction = on_segv, .sa_flags = REPORTING_FLAGS};
  if (is_handler(wanted)) {
    ours.sa_mask = wanted->sa_mask;
    ours.sa_flags = (int)(wanted->sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
  }
  programs = *wanted;
  return REAL(sigaction)(SIGSEGV, &ours, NULL);
}

static sighandler_t set_segv_handler(sighandler_t handler, int flags) {
  sighandler_t previous = programs.sa_handler;
  return install_segv(&(struct sigaction){.sa_handler = handler, .sa_flags = flags}) ? SIG_ERR
                                                                                     : previous;
}

#define SIGNAL(name, flags)                                                                        \
  INTERCEPT(sighandler_t, name, int number, sighandler_t handler) {                                \
    if (handling_of(number) == ALWAYS_REPORTED) return SIG_DFL;                                    \
    if (number == SIGSEGV && installed && handler != SIG_ERR)                                      \
      return set_segv_handler(handler, flags);                                                     \
    if (handler != SIG_DFL && handler != SIG_IGN) process.has_signal_handlers = true;              \
    sighandler_t previous = REAL(name)(number, handler);                                           \
    return (void *)previous == (void *)on_fatal ? SIG_DFL : previous;                              \
  }
SIGNAL(signal, SA_RESTART)
SIGNAL(__sysv_signal, (int)SA_RESETHAND | SA_NODEFER)

/* The action that the program has set, as far as it counts. */
static bool find_action(int number, struct sigaction *action) {
  *action = (struct sigaction){0};
  return handling_of(number) == ALWAYS_REPORTED || REAL(sigaction)(number, NULL, action) == 0;
}

static void report_on(int number) {
  struct sigaction current, reporting = {.sa_sigaction = on_fatal, .sa_flags = REPORTING_FLAGS};
  if (handling_of(number) != LEFT_ALONE && find_action(number, &current) &&
      current.sa_handler == SIG_DFL)
    REAL(sigaction)(number, &reporting, NULL);
}

void signals_init(void) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
    struct range ours = window.signal_stack;
    sigaltstack(&(stack_t){(void *)ours.start, 0, ours.end - ours.start}, NULL);
  }
  struct sigaction current;
  installed = find_action(SIGSEGV, &current) && install_segv(&current) == 0;
  report_on(SIGBUS);
  report_on(SIGFPE);
  report_on(SIGILL);
  report_on(SIGABRT);
}
