/* Some faults are the runtime's: a use of a freed block's protected pages, or a check that touches
 * a bad address just before the access does. So our SIGSEGV handler stays installed, and calls the
 * program's own for the rest. */
#include "intercept/signals.h"

#include "base/moved.h"
#include "base/process.h"
#include "campaign/kept.h"
#include "common/options.h"
#include "intercept/intercept.h"
#include "intercept/overrun.h"
#include "intercept/signal_stack.h"
#include "poison/shadow.h"
#include "report/report.h"
#include "server/verdict.h"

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
  bool write = registers[REG_ERR] & 2;
  if (freed) report_access(&(struct access){address, 1, write, address}, NULL, context);
  return !write && overrun_terminate(address);
}

static greg_t *pc_of(void *context) { return &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]; }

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

/* A fuzzer turns the reports of these signals off, but a campaign still wants their frames. */
static bool is_kept(int number) {
  return process.fuzzed && kept_is_wanted() &&
         (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
          number == SIGABRT || number == SIGTRAP);
}

static void on_fatal(int number, siginfo_t *info, void *context);

/* A report's own fault must reach the handler too, hence SA_NODEFER. */
enum { REPORTING_FLAGS = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };
static const struct sigaction reporting = {.sa_sigaction = on_fatal, .sa_flags = REPORTING_FLAGS};

INTERCEPT(int, sigaction, int number, const struct sigaction *action, struct sigaction *old) {
  if (action) check_copied(action, sizeof *action);
  if (old) check_write(old, sizeof *old);
  if (handling_of(number) == ALWAYS_REPORTED) action = NULL;
  if (action && is_handler(action) && (action->sa_flags & SA_ONSTACK)) signal_stack_make_roomy();
  if (number != SIGSEGV || !installed) {
    if (action && is_handler(action)) traits.has_signal_handlers = true;
    if (action && action->sa_handler == SIG_DFL && installed && is_kept(number))
      action = &reporting;
    int result = REAL(sigaction)(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_fatal) *old = (struct sigaction){0};
    return result;
  }
  struct sigaction previous = programs;
  if (action && install_segv(action) != 0) return -1;
  if (old) *old = previous;
  return 0;
}

/* Ends the process with a report or by the signal, at the latest when the handler returns. */
static void end_by(int number, const siginfo_t *info, const ucontext_t *context) {
  if (handling_of(number) != LEFT_ALONE) report_signal(info, context);
  /* A signal that ends a child of the run is the program's own business. */
  if (is_kept(number) && verdict_is_run()) report_signal_silently(info, context);
  REAL(sigaction)(number, &(struct sigaction){0}, NULL);
  /* A fault comes again when its instruction is repeated. */
  if (info->si_code <= 0 || number == SIGTRAP) raise(number);
}

static void on_fatal(int number, siginfo_t *info, void *context) {
  greg_t *pc = pc_of(context), ran = *pc;
  *pc = (greg_t)moved_to_original(ran);
  end_by(number, info, context);
  *pc = ran;
}

/* Without a signal stack of its own, a plain build would not have reached its handler. */
static bool overflow_is_fatal(const siginfo_t *info, const ucontext_t *context) {
  enum { RED_ZONE = 128, SIGNAL_FRAME = 1024 };
  uintptr_t frame = context->uc_mcontext.gregs[REG_RSP] - RED_ZONE - SIGNAL_FRAME;
  return info->si_code > 0 && range_has(signal_stack_range(), (uintptr_t)context) &&
         !sys_readable(frame);
}

static void handle_segv(int number, siginfo_t *info, void *context) {
  if (handle_own_fault(info, context)) return;
  struct sigaction action = programs;
  if (is_handler(&action) && !report_is_underway() && !overflow_is_fatal(info, context)) {
    if (action.sa_flags & SA_RESETHAND) install_segv(&(struct sigaction){0});
    action.sa_sigaction(number, info, context);
    return;
  }
  if (action.sa_handler == SIG_IGN && info->si_code <= 0) return;
  end_by(number, info, context);
}

static void on_segv(int number, siginfo_t *info, void *context) {
  greg_t *pc = pc_of(context), ran = *pc, shown = *pc = (greg_t)moved_to_original(ran);
  handle_segv(number, info, context);
  *pc = *pc == shown ? ran : (greg_t)moved_to_copy(*pc);
}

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
    if (handler != SIG_DFL && handler != SIG_IGN) traits.has_signal_handlers = true;               \
    sighandler_t previous = REAL(name)(number, handler);                                           \
    if (handler == SIG_DFL && installed && is_kept(number))                                        \
      REAL(sigaction)(number, &reporting, NULL);                                                   \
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
  struct sigaction current;
  if ((handling_of(number) != LEFT_ALONE || is_kept(number)) && find_action(number, &current) &&
      current.sa_handler == SIG_DFL)
    REAL(sigaction)(number, &reporting, NULL);
}

void signals_init(void) {
  signal_stack_init();
  struct sigaction current;
  installed = find_action(SIGSEGV, &current) && install_segv(&current) == 0;
  report_on(SIGBUS);
  report_on(SIGFPE);
  report_on(SIGILL);
  report_on(SIGABRT);
  report_on(SIGTRAP);
}
