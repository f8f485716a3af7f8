#include "engines/afl/variables.h"

#include "target/environment.h"
#include "util/engine.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

bool engine_is_attached(void) { return getenv("__AFL_SHM_ID"); }

void engine_detach(void) {
  static const char *const names[] = {"__AFL_SHM_ID", "__AFL_SHM_FUZZ_ID", "__AFL_PERSISTENT",
                                      "__AFL_DEFER_FORKSRV"};
  for (size_t i = 0; i < LENGTH_OF(names); i++) unsetenv(names[i]);
}

const char *engine_preload(void) { return getenv("AFL_PRELOAD"); }

const char *engine_server_marker(void) { return "__AFL_SHM_ID"; }

/* afl-fuzz searches the file that it runs for this string, and that file may be the loader. So the
 * loader must not hold it in one piece. */
const char *engine_loop_marker(void) { return format("##SIG_AFL_%s##", "PERSISTENT"); }

void afl_set_sanitizer_options(void) {
  environment_set_defaults("ASAN_OPTIONS",
                           "allocator_may_return_null=1:detect_odr_violation=0:handle_segv=0:"
                           "handle_sigbus=0:handle_sigfpe=0:handle_sigill=0");
  environment_force("abort_on_error=1:symbolize=0:malloc_context_size=0:log_path=stderr");
  environment_force("halt_on_error=1");
  environment_force("detect_leaks=0");
  environment_append("MSAN_OPTIONS", "exit_code=86");
}

void afl_each_missing_option(void (*visit)(const char *variable, const char *pair)) {
  static const char *const demands[][3] = {{"ASAN_OPTIONS", "abort_on_error=1", "symbolize=0"},
                                           {"MSAN_OPTIONS", "exit_code=86", "symbolize=0"},
                                           {"LSAN_OPTIONS", "symbolize=0", ""}};
  for (size_t i = 0; i < LENGTH_OF(demands); i++) {
    const char *const *demand = demands[i], *value = getenv(demand[0]);
    for (size_t j = 1; value && j < LENGTH_OF(*demands); j++)
      if (!strstr(value, demand[j])) visit(demand[0], demand[j]);
  }
}
