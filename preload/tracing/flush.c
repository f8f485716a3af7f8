#include "tracing/flush.h"

#include "base/signal_action.h"
#include "common/perf/lbr.h"
#include "report/report.h"

#include <stdlib.h>

static const int crash_signals[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
static struct kernel_action earlier[SIGSEGV + 1];
static unsigned depth;

__attribute__((noinline)) void flush_branches(void) {
  if (depth) lbr_fill(depth);
}

static void at_exit(int status, void *unused) {
  (void)status, (void)unused;
  flush_branches();
}

void flush_at_exit(unsigned lbr_depth) {
  depth = lbr_depth;
  report_add_preparation(flush_branches);
  on_exit(at_exit, NULL);
  at_quick_exit(flush_branches);
}

static void on_signal(int number, siginfo_t *info, void *context) {
  flush_branches();
  if (earlier[number].handler) {
    earlier[number].handler(number, info, context);
    return;
  }
  set_action(number, &earlier[number], NULL);
  SYS(tgkill, SYS(getpid, 0), SYS(gettid, 0), number);
}

void flush_on_signals(void) {
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
    int number = crash_signals[i];
    set_action(number, NULL, &earlier[number]);
    struct kernel_action ours = earlier[number];
    if ((void *)ours.handler == (void *)SIG_IGN) continue;
    if (!ours.handler)
      ours = (struct kernel_action){.flags = SA_ONSTACK | KERNEL_SA_RESTORER,
                                    .restorer = sys_signal_return};
    ours.handler = on_signal;
    ours.flags |= SA_SIGINFO;
    set_action(number, &ours, NULL);
  }
}
