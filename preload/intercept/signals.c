/* The handlers of fatal signals, and the functions with which a program sets its own.
 *
 * Some faults are the runtime's business: a use of a freed block's protected pages, or a check that
 * touches a bad address just before the access does. So our SIGSEGV handler stays installed, and
 * calls the program's own for the rest. */
#include "intercept/signals.h"

#include "arch/x86_64/context.h"
#include "arch/x86_64/inline_check.h"
#include "base/process.h"
#include "base/unwind.h"
#include "campaign/kept.h"
#include "common/options.h"
#include "intercept/intercept.h"
#include "intercept/overrun.h"
#include "intercept/signal_stack.h"
#include "report/report.h"
#include "server/verdict.h"
#include "tracing/code_copy.h"

#include <errno.h>

static bool installed;
static struct sigaction programs; /* what the program believes its action for SIGSEGV to be */

static int install_segv(const struct sigaction *wanted);

/* Deals with the faults that the runtime or a check has caused. Returns true if the thread can go
 * on. */
static bool handle_own_fault(const siginfo_t *info, ucontext_t *context) {
  uintptr_t address = (uintptr_t)info->si_addr;
  if (info->si_code <= 0) return false;
  unwind_escape_fault();
  if (slow_path_recover(context)) return true;
  if (info->si_code == SEGV_MAPERR && poison_mend_fault(address)) return true;
  bool freed = info->si_code == SEGV_ACCERR && heap_protects(address);
  /* An inline check touches memory just before the access does, and so faults first. For a freed
   * block it goes on to the slow path, which knows the size of the access. Otherwise it is skipped,
   * so that the access itself faults, at the exact address and in the right direction. */
  struct check_exits exits;
  if (inline_check_decode(context_pc(context), sys_readable, &exits)) {
    context_set_pc(context, freed ? exits.cold : exits.back);
    return true;
  }
  bool write = context_fault_is_write(context);
  if (!freed) return !write && overrun_terminate(address);
  report_access(&(struct access){address, 1, write, address}, NULL, context);
  check_let_through(address, 1, write);
  return true;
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

static bool is_crash(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
         number == SIGABRT || number == SIGTRAP;
}

/* Whether a report of this signal is to be saved in the campaign's folder. A fuzzer turns the
 * printed reports of signals off, but triage still wants their stack traces. */
static bool is_kept(int number) { return process.fuzzed && kept_is_wanted() && is_crash(number); }

/* Whether the runtime must see this signal even if it is not to be reported. */
static bool is_watched(int number) {
  return is_kept(number) || (options.ignore[0] && is_crash(number));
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
    if (action && action->sa_handler == SIG_DFL && installed && is_watched(number))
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
  report_excuse_signal(info, context);
  if (handling_of(number) != LEFT_ALONE) report_signal(info, context);
  /* A signal that ends a child of the run is the program's own business. */
  if (is_kept(number) && verdict_is_run()) report_signal_silently(info, context);
  REAL(sigaction)(number, &(struct sigaction){0}, NULL);
  /* A fault comes again when its instruction is repeated. */
  if (info->si_code <= 0 || number == SIGTRAP) raise(number);
}

static void on_fatal(int number, siginfo_t *info, void *context) {
  uintptr_t ran = context_pc(context);
  context_set_pc(context, pc_in_original(ran));
  end_by(number, info, context);
  context_set_pc(context, ran);
}

/* Whether the thread's stack has overflowed, and the handler runs only because of the runtime's
 * signal stack. A plain build would have been killed, so the program's handler must not be
 * called. */
static bool overflow_is_fatal(const siginfo_t *info, const ucontext_t *context) {
  enum { SIGNAL_FRAME = 1024 };
  uintptr_t frame = context_sp(context) - BYTES_BELOW_SP - SIGNAL_FRAME;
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
  uintptr_t ran = context_pc(context), shown = pc_in_original(ran);
  context_set_pc(context, shown);
  handle_segv(number, info, context);
  uintptr_t next = context_pc(context);
  context_set_pc(context, next == shown ? ran : pc_in_copy(next));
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
    if (handler == SIG_DFL && installed && is_watched(number))                                     \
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
  if ((handling_of(number) != LEFT_ALONE || is_watched(number)) && find_action(number, &current) &&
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
