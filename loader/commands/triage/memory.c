#include "commands/triage/memory.h"

#include "engines/libfuzzer/program.h"
#include "target/environment.h"
#include "util/machine.h"
#include "util/util.h"

enum { LIBFUZZER_LIMIT_MB = 2048 };

/* The replays together get half of the machine. One alone gets at least what libFuzzer would give
 * it, if the machine has that. */
static unsigned machine_share(unsigned jobs) {
  size_t half = (machine_memory() >> 20) / 2;
  size_t share = half / jobs > LIBFUZZER_LIMIT_MB ? half / jobs : LIBFUZZER_LIMIT_MB;
  if (share > half) share = half;
  return share < HIGHEST_MEMORY_LIMIT ? share : HIGHEST_MEMORY_LIMIT;
}

void memory_limit_apply(const struct triage_request *request) {
  const struct inputs *inputs = request->inputs;
  struct options user = environment_options();
  bool harness = harness_read(request->invocation->path).is_harness;
  unsigned limit =
      request->memory_limit_mb ?: user.hard_rss_limit_mb ?: inputs->settings.memory_limit_mb;
  bool limits_requests = harness;
  if (!limit) {
    /* A plain afl-fuzz lets a harness ask for any amount. If its replays did not, a crash after a
     * large request would turn into another bug. */
    limits_requests = harness && (!inputs->instance || inputs->has_out_of_memory);
    limit = machine_share(request->jobs);
    if ((limits_requests || inputs->has_out_of_memory) && limit > LIBFUZZER_LIMIT_MB)
      limit = LIBFUZZER_LIMIT_MB;
  }
  if (limit == NO_MEMORY_LIMIT) limit = 0;
  const char *pair = format("hard_rss_limit_mb=%u", limit);
  environment_append("ASAN_OPTIONS", pair);
  environment_append("RETTOKEN_OPTIONS", pair);
  if (limits_requests && (request->memory_limit_mb || !user.malloc_limit_mb))
    environment_append("RETTOKEN_OPTIONS", format("malloc_limit_mb=%u", limit));
}
