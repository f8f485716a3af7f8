#include "commands/triage/results.h"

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

void results_keep(const char *folder, struct bugs *bugs,
                  const struct unconfirmed_groups *unconfirmed, const struct invocation *invocation,
                  const char *skipped) {
  for (size_t i = 0; i < bugs->count; i++) {
    struct bug *bug = bugs->items[i];
    const char *own = folder ? format("%s/%s-%s", folder, bug->kind, bug->id) : NULL;
    if (own && !folder_make(own)) fail(STATUS_FAILED, "cannot make %s: %s", own, strerror(errno));
    bug->kept_input = keep(bug->input, own, "input");
    bug->minimized = keep(bug->minimized, own, "minimized");
    bug->report = keep(bug->report, own, "report.txt");
    if (!invocation->socket || !bug->input) continue;
    bug->replay = invocation_text_reading(invocation, path_in(NULL, bug->kept_input ?: bug->input));
    if (own) file_write(format("%s/replay.txt", own), format("%s\n", bug->replay));
  }
  if (!folder) return;
  keep(skipped, folder, SKIPPED_NAME);
  const char *json_path = format("%s/bugs.json", folder);
  const char *sarif_path = format("%s/bugs.sarif", folder);
  FILE *json = file_create_stream(json_path), *sarif = file_create_stream(sarif_path);
  print_json(json, bugs, unconfirmed, invocation);
  print_sarif(sarif, bugs, unconfirmed);
  file_close_stream(json, json_path);
  file_close_stream(sarif, sarif_path);
}
