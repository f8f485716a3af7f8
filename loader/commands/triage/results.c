#include "commands/triage/results.h"

#include "commands/triage/script.h"
#include "commands/triage/tally.h"
#include "findings/print.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <string.h>

static const char *keep(const char *from, const char *folder, const char *name) {
  if (!from || !folder) return NULL;
  const char *to = format("%s/%s", folder, name);
  int error = file_copy(from, to);
  if (error) note("cannot keep %s: %s", from, strerror(error));
  return error ? NULL : to;
}

const char *results_folder_of(const struct results *results, const struct bug *bug) {
  const char *folder = results->request->results;
  return folder ? format("%s/%s-%s", folder, bug->kind, bug->id) : NULL;
}

static void keep_bug(const struct results *results, struct bug *bug) {
  const struct invocation *invocation = results->request->invocation;
  const char *own = results_folder_of(results, bug);
  if (own && !folder_make(own)) fail(STATUS_FAILED, "cannot make %s: %s", own, strerror(errno));
  bug->kept_input = keep(bug->input, own, INPUT_NAME);
  bug->report = keep(bug->report, own, "report.txt");
  keep(bug->bypass.ignore, own, IGNORE_NAME);
  if (bug->kept_input) bug->script = script_write(own, bug, results->request);
  if (!invocation->socket || !bug->input) return;
  bug->replay = invocation_text_reading(invocation, path_in(NULL, bug->kept_input ?: bug->input));
  if (own) file_write(format("%s/replay.txt", own), format("%s\n", bug->replay));
}

void results_write_lists(const struct results *results) {
  const char *json_path = format("%s/bugs.json", results->request->results);
  const char *sarif_path = format("%s/bugs.sarif", results->request->results);
  FILE *json = file_create_stream(json_path), *sarif = file_create_stream(sarif_path);
  print_json(json, results->bugs, results->unconfirmed, results->request->invocation);
  print_sarif(sarif, results->bugs, results->unconfirmed);
  file_close_stream(json, json_path);
  file_close_stream(sarif, sarif_path);
}

void results_keep(const struct results *results, const char *skipped) {
  for (size_t i = 0; i < results->bugs->count; i++)
    if (results->bugs->items[i]->novelty != BUG_FIXED) keep_bug(results, results->bugs->items[i]);
  if (!results->request->results) return;
  keep(skipped, results->request->results, SKIPPED_NAME);
  results_write_lists(results);
}
