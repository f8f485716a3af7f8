#include "engines/libfuzzer/input.h"

#include "base/thread.h"
#include "common/options.h"
#include "engines/libfuzzer/library/host.h"
#include "heap/reuse.h"
#include "heap/stack_depot.h"
#include "report/recovery.h"
#include "report/writer.h"
#include "server/verdict.h"

#include <setjmp.h>

static jmp_buf after_input;

/* After an ignored error that the harness cannot get past. To end the process would end the
 * campaign as a success, so the input is abandoned, and with it all that it has allocated. */
static void abandon_input(void) {
  struct rettoken_harness *harness = __rettoken_libfuzzer_host.harness;
  if (this_thread.number || !harness->is_testing) {
    message_warn("libFuzzer cannot go on after that error; with -fork=1 -ignore_crashes=1 it can");
    writer_end_process();
  }
  if (options.detect_leaks) message_warn("leaks are not looked for after an input was cut short");
  options.detect_leaks = harness->is_testing = false;
  longjmp(after_input, 1);
}

int input_run(const uint8_t *data, size_t size) {
  volatile int result = 0;
  recovery_on_early_end = abandon_input;
  verdict_ignored_errors = 0;
  reuse_before_input();
  /* libFuzzer's frames would be most of each allocation's stack trace. */
  stack_depot_stop_at(__builtin_frame_address(0));
  if (!setjmp(after_input)) result = __rettoken_libfuzzer_host.harness->test(data, size);
  stack_depot_stop_at(NULL);
  return result;
}
