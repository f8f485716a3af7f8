#include "commands/triage/ignoring.h"

#include "findings/ignore_list.h"
#include "findings/ignore_rules.h"
#include "target/environment.h"
#include "util/files.h"
#include "util/util.h"

#include <unistd.h>

static const char *lines_of_option(const struct triage_request *request) {
  if (!request->ignore) return "";
  const char *places[] = {request->results, request->inputs->campaign, request->baseline};
  struct arguments results = {0};
  for (size_t i = 0; i < LENGTH_OF(places); i++)
    if (places[i]) arguments_add(&results, places[i]);
  return ignore_list_lines(request->ignore, results.items ?: (const char *[]){NULL});
}

/* A campaign still opens if its list has gone. Its bugs are then all listed. */
static const char *lines_of_campaign(const struct triage_request *request) {
  const struct campaign_settings *settings = &request->inputs->settings;
  if (!settings->ignore) return "";
  const char *path = path_in(settings->folder, settings->ignore);
  if (access(path, F_OK) != 0) path = path_in(request->invocation->directory, settings->ignore);
  if (access(path, F_OK) == 0) return ignore_list_read(path);
  note("the campaign's ignore file %s is gone, so its bugs count again", settings->ignore);
  return "";
}

static const char *lines_of_environment(const struct triage_request *request) {
  struct options user = environment_options();
  if (!*user.ignore) return "";
  environment_append("RETTOKEN_OPTIONS", "ignore=\"\"");
  return ignore_list_read(path_in(request->invocation->directory, user.ignore));
}

struct ignoring ignoring_gather(const struct triage_request *request) {
  const char *lines = format("%s%s%s", lines_of_option(request), lines_of_campaign(request),
                             lines_of_environment(request));
  if (!*lines) return (struct ignoring){0};
  const char *file = scratch_path("ignore");
  file_write(file, lines);
  return (struct ignoring){lines, file};
}

void ignoring_mark(const struct ignoring *ignoring, struct bugs *bugs) {
  for (size_t i = 0; ignoring->lines && i < bugs->count; i++) {
    struct bug *bug = bugs->items[i];
    bug->ignored = bug->novelty != BUG_FIXED && ignore_rules_name(ignoring->lines, bug->frames);
  }
}
