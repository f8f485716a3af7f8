/* SARIF 2.1.0: a rule for each kind, and a result for each bug. An unconfirmed suspect is a
 * notification, since code hosts raise an alert for every result. */
#include "findings/print.h"

#include "util/files.h"
#include "util/json.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_ID "SRCROOT"

static char *percent_encoded(const char *path) {
  char *uri = checked(malloc(3 * strlen(path) + 1)), *out = uri;
  for (const unsigned char *at = (const unsigned char *)path; *at; at++)
    out += sprintf(out, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
  *out = 0;
  return uri;
}

/* In a message, braces make placeholders and square brackets make links. */
static void write_message(struct json *json, const char *key, const char *text) {
  char *plain = checked(malloc(2 * strlen(text) + 1)), *out = plain;
  for (; *text; *out++ = *text++) {
    if (strchr("{}", *text)) *out++ = *text;
    if (strchr("[]", *text)) *out++ = '\\';
  }
  *out = 0;
  json_object(json, key);
  json_string(json, "text", plain);
  json_end(json, 1);
  free(plain);
}

/* Code hosts match only paths that are relative to the checkout, which `root` is taken to be. */
static void write_artifact(struct json *json, const char *path, const char *root) {
  const char *relative = *path == '/' ? after(path, root) : path;
  while (relative && after(relative, "./")) relative += 2;
  char *uri = percent_encoded(relative ?: path);
  json_object(json, "artifactLocation");
  json_string(json, "uri", format("%s%s", relative ? "" : "file://", uri));
  if (relative) json_string(json, "uriBaseId", ROOT_ID);
  json_end(json, 1);
  free(uri);
}

static void write_location(struct json *json, const char *key, const struct frame *frame,
                           const char *message, const char *root) {
  const char *path = frame->file ?: frame->module;
  json_object(json, key);
  if (message) write_message(json, "message", message);
  json_object(json, "physicalLocation");
  write_artifact(json, realpath(path, NULL) ?: path, root);
  if (frame->line) {
    json_object(json, "region");
    json_positive(json, "startLine", frame->line);
    json_end(json, 1);
  }
  json_end(json, 1);
  if (frame->function) {
    json_array(json, "logicalLocations");
    json_object(json, NULL);
    json_string(json, "fullyQualifiedName", frame->function);
    json_string(json, "kind", "function");
    json_end(json, 2);
  }
  json_end(json, 1);
}

static void write_stack(struct json *json, const struct frame *frames, size_t depth,
                        const char *message, const char *root) {
  json_object(json, NULL);
  if (message) write_message(json, "message", message);
  json_array(json, "frames");
  for (size_t i = 0; i < depth; i++) {
    json_object(json, NULL);
    write_location(json, "location", &frames[i], NULL, root);
    json_end(json, 1);
  }
  json_end(json, 2);
}

static void write_places(struct json *json, const struct bug *bug, const char *root) {
  const char *origin =
      bug->origin_depth ? format("Uninitialized value was created by a %s allocation", bug->origin)
                        : NULL;
  json_array(json, "locations");
  write_location(json, NULL, bug->frames, NULL, root);
  json_end(json, 1);
  json_array(json, "stacks");
  write_stack(json, bug->frames, bug->depth, NULL, root);
  if (origin) write_stack(json, bug->origin_frames, bug->origin_depth, origin, root);
  json_end(json, 1);
  if (!origin) return;
  json_array(json, "relatedLocations");
  write_location(json, NULL, bug->origin_frames, origin, root);
  json_end(json, 1);
}

static void write_attachment(struct json *json, const char *description, const char *path,
                             const char *root) {
  if (!path) return;
  json_object(json, NULL);
  write_message(json, "description", description);
  write_artifact(json, path, root);
  json_end(json, 1);
}

static void write_standing(struct json *json, const struct bug *bug) {
  static const char *const states[] = {
      [BUG_NEW] = "new", [BUG_KNOWN] = "unchanged", [BUG_FIXED] = "absent"};
  if (bug->novelty) json_string(json, "baselineState", states[bug->novelty]);
  /* If one result has this array, all must. */
  json_array(json, "suppressions");
  if (bug->ignored) {
    json_object(json, NULL);
    json_string(json, "kind", "external");
    json_string(json, "justification", "its place is on the list of known bugs to ignore");
    json_end(json, 1);
  }
  json_end(json, 1);
}

static void write_result(struct json *json, const struct bug *bug, const char *root) {
  json_object(json, NULL);
  json_string(json, "ruleId", bug->kind);
  if (bug->novelty == BUG_FIXED) json_string(json, "kind", "pass");
  json_string(json, "level", bug->novelty == BUG_FIXED ? "none" : "error");
  write_message(json, "message",
                format("%s%s%s", bug_title(bug), bug->unreproduced ? ", " UNREPRODUCED_TEXT : "",
                       bug->after_ignored ? "; it " AFTER_IGNORED_TEXT : ""));
  write_standing(json, bug);
  json_object(json, "properties");
  json_boolean(json, "reproduced", bug_was_reproduced(bug));
  if (bug->after_ignored) json_boolean(json, "after_ignored", true);
  json_end(json, 1);
  if (bug->count) json_positive(json, "occurrenceCount", bug->count);
  json_object(json, "partialFingerprints");
  json_string(json, "rettokenBug/v1", bug->id);
  json_end(json, 1);
  if (bug->depth) write_places(json, bug, root);
  json_array(json, "attachments");
  write_attachment(json, "input", bug->kept_input ?: bug->input, root);
  write_attachment(json, "minimized input", bug->minimized, root);
  write_attachment(json, "report", bug->report, root);
  write_attachment(json, "script that reproduces it", bug->script, root);
  json_end(json, 2);
}

static void write_tool(struct json *json, const struct bugs *bugs) {
  json_object(json, "tool");
  json_object(json, "driver");
  json_string(json, "name", "rettoken");
  json_string(json, "version", PACKAGE_VERSION);
  json_array(json, "rules");
  for (size_t i = 0; i < bugs->count; i++) {
    const char *kind = bugs->items[i]->kind;
    size_t first = 0;
    while (strcmp(bugs->items[first]->kind, kind) != 0) first++;
    if (first < i) continue;
    json_object(json, NULL);
    json_string(json, "id", kind);
    write_message(json, "shortDescription", kind);
    json_end(json, 1);
  }
  json_end(json, 3);
}

static void write_unconfirmed(struct json *json, const struct unconfirmed_groups *unconfirmed) {
  json_array(json, "invocations");
  json_object(json, NULL);
  json_boolean(json, "executionSuccessful", true);
  json_array(json, "toolExecutionNotifications");
  for (const struct unconfirmed_group *group = unconfirmed->items;
       group < unconfirmed->items + unconfirmed->count; group++) {
    json_object(json, NULL);
    json_object(json, "descriptor");
    json_string(json, "id", UNCONFIRMED_KIND);
    json_end(json, 1);
    json_string(json, "level", "warning");
    write_message(json, "message",
                  format("unconfirmed suspect at %s in %zu input%s, such as %s: %s",
                         group->first->place ?: "an unknown place", group->count,
                         plural(group->count), group->first->input, group->first->reason));
    json_end(json, 1);
  }
  json_end(json, 3);
}

void print_sarif(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed) {
  const char *here = path_in(NULL, "."), *root = here[1] ? format("%s/", here) : here;
  char *root_uri = percent_encoded(root);
  struct json json = {.out = out};
  json_object(&json, NULL);
  json_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  json_string(&json, "version", "2.1.0");
  json_array(&json, "runs");
  json_object(&json, NULL);
  write_tool(&json, bugs);
  if (unconfirmed->count) write_unconfirmed(&json, unconfirmed);
  json_object(&json, "originalUriBaseIds");
  json_object(&json, ROOT_ID);
  json_string(&json, "uri", format("file://%s", root_uri));
  json_end(&json, 2);
  json_array(&json, "results");
  for (size_t i = 0; i < bugs->count; i++) write_result(&json, bugs->items[i], root);
  json_end(&json, 4);
  free(root_uri);
}
