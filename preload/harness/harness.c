#include "harness.h"

#include "base/real.h"
#include "common/options.h"
#include "engines/libfuzzer/start.h"
#include "report/output.h"
#include "report/writer.h"
#include "server/shared.h"
#include "server/verdict.h"

#include <stdlib.h>

DECLARE_REAL(int, sigaction, int, const struct sigaction *, struct sigaction *);

static const struct rettoken_harness *harness;
static long first_pid;

/* The harness's `main` calls this first. */
ENTRY(void, __rettoken_harness_start, struct rettoken_harness *given, int argc, char **argv) {
  harness = given;
  libfuzzer_take_over(given, argc, argv);
}

static void print_exit(const void *status) {
  output("%s with status %d\n", report.kind, *(const int *)status);
  writer_print_stack();
}

/* A harness must return. A child that it has started may exit, though. */
static void report_exit(int status, void *unused) {
  (void)unused;
  if (harness->is_testing && (shared ? verdict_is_run() : SYS(getpid, 0) == first_pid))
    writer_report("fuzz-target-exited", print_exit, &status, NULL);
}

/* For a failed assertion or an uncaught exception. The process still ends by the signal. */
static void report_abort(int number, siginfo_t *info, void *context) {
  (void)number;
  options.abort_on_error = 1;
  report_signal(info, context);
}

/* It calls this after LLVMFuzzerInitialize, whose own handler for SIGABRT stays. */
ENTRY(void, __rettoken_harness_ready, void) {
  first_pid = SYS(getpid, 0);
  on_exit(report_exit, NULL);
  struct sigaction current, reporting = {.sa_sigaction = report_abort, .sa_flags = SA_SIGINFO};
  if (!process.fuzzed && REAL(sigaction)(SIGABRT, NULL, &current) == 0 &&
      current.sa_handler == SIG_DFL)
    REAL(sigaction)(SIGABRT, &reporting, NULL);
}
