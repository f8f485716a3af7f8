#include "commands/triage/shrink.h"

#include "engines/afl/recover.h"
#include "engines/afl/tmin.h"
#include "findings/uninit_errors.h"
#include "util/files.h"
#include "util/util.h"

/* What afl-fuzz and afl-tmin allow a run if they are told nothing else. */
enum { USUAL_TIMEOUT_MS = 1000 };

static const char *obstacle_for(const struct bug *bug) {
  if (is_one_of(bug->kind, UNINIT_KIND)) return "each of its many tries would need Memcheck";
  if (is_one_of(bug->kind, TIMEOUT_KIND)) return "each of its many tries would take the full time";
  if (bug->unreproduced) return "it does not reproduce";
  if (!bug->input_size) return "its input is empty";
  return bug->ignored ? "it is ignored" : NULL;
}

/* Many a candidate hangs. The generous limit of a replay would use up the time for those. */
static unsigned timeout_for_tries(const struct triage_request *request) {
  const struct inputs *inputs = request->inputs;
  if (request->timeout_is_chosen) return request->invocation->timeout;
  return inputs->settings.timeout_ms
             ?: (inputs->instance ? instance_timeout(inputs->instance) : 0) ?: USUAL_TIMEOUT_MS;
}

void shrink_inputs(const struct results *results) {
  const struct triage_request *request = results->request;
  size_t count = results->bugs->count - bugs_count(results->bugs).fixed;
  for (size_t i = 0; i < count; i++) {
    struct bug *bug = results->bugs->items[i];
    const char *obstacle = obstacle_for(bug);
    if (obstacle) {
      note("--minimize skips the %s at %s, since %s", bug->kind, bug->location, obstacle);
      continue;
    }
    const char *label = format("minimizing %zu/%zu", i + 1, count);
    minimize(bug, &(struct minimize_request){
                      .invocation = request->invocation,
                      .tool = path_in(NULL, request->tmin),
                      .result = format("%s/minimized", results_folder_of(results, bug)),
                      .timeout = timeout_for_tries(request),
                      .label = label});
    if (!bug->minimized) continue;
    note("%s: %s, from %zu to %zu byte%s", label, bug_title(bug), bug->input_size,
         bug->minimized_size, plural(bug->minimized_size));
    results_write_lists(results);
  }
}
