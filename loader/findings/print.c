#include "findings/print.h"

#include "util/files.h"
#include "util/json.h"
#include "util/util.h"

#include <inttypes.h>

/* The JSON's schema. It rises when a field is removed, or changes its meaning. */
enum { SCHEMA_VERSION = 1 };

enum { FRAMES_SHOWN = 4, UNCONFIRMED_SHOWN = 10 };

static void print_frame(FILE *out, const char *label, const struct frame *frame, const char *here) {
  const char *place = frame_location(frame);
  say(out, "   %-10s %s%s%s", label, after(place, here) ?: place, frame->function ? " in " : "",
      frame->function ?: "");
}

static void print_unconfirmed(FILE *out, const struct unconfirmed_groups *unconfirmed,
                              const char *here) {
  if (!unconfirmed->count) return;
  fputs("Unconfirmed suspects, which may well be harmless:\n", out);
  for (size_t i = 0; i < unconfirmed->count && i < UNCONFIRMED_SHOWN; i++) {
    const struct suspect_input *first = unconfirmed->items[i].first;
    size_t others = unconfirmed->items[i].count - 1;
    say(out, "   input      %s%s", first->input, others ? format(", and %zu more", others) : "");
    if (first->place) say(out, "     at       %s", after(first->place, here) ?: first->place);
    say(out, "     because  %s", first->reason);
  }
  if (unconfirmed->count > UNCONFIRMED_SHOWN)
    say(out, "   and %zu more; --json lists them all", unconfirmed->count - UNCONFIRMED_SHOWN);
  fputc('\n', out);
}

static const char *novelty_name(const struct bug *bug) {
  static const char *const names[] = {
      [BUG_NEW] = "new", [BUG_KNOWN] = "known", [BUG_FIXED] = "fixed"};
  return names[bug->novelty];
}

static void print_bug(FILE *out, size_t number, const struct bug *bug, const char *here) {
  say(out, "%zu. %s, %s%s", number, bug_title(bug),
      bug->unreproduced ? UNREPRODUCED_TEXT
                        : format("seen %zu time%s", bug->count, plural(bug->count)),
      bug->novelty ? format(" (%s)", novelty_name(bug)) : "");
  for (size_t j = 0; j < bug->depth && j < FRAMES_SHOWN; j++)
    print_frame(out, j ? "from" : "at", &bug->frames[j], here);
  if (bug->origin_depth) print_frame(out, format("%s from", bug->origin), bug->origin_frames, here);
  if (bug->after_ignored) say(out, "   note       it " AFTER_IGNORED_TEXT);
  say(out, "   id         %s", bug->id);
  if (!bug->input)
    say(out, "   input      unknown");
  else
    say(out, "   input      %s (%zu byte%s)", bug->kept_input ?: bug->input, bug->input_size,
        plural(bug->input_size));
  if (bug->minimized)
    say(out, "   minimized  %s (%zu byte%s)", bug->minimized, bug->minimized_size,
        plural(bug->minimized_size));
  if (bug->report) say(out, "   report     %s", bug->report);
  if (bug->script) say(out, "   reproduce  %s", bug->script);
  if (bug->replay) say(out, "   replay     %s", bug->replay);
  fputc('\n', out);
}

/* The bugs that do not count get a line each. */
static void print_briefly(FILE *out, const char *heading, struct bug *const *bugs, size_t count,
                          const char *here) {
  if (!count) return;
  say(out, "%s", heading);
  for (size_t i = 0; i < count; i++)
    say(out, "   %s  %s at %s", bugs[i]->id, bug_title(bugs[i]),
        after(bugs[i]->location, here) ?: bugs[i]->location);
  fputc('\n', out);
}

void print_text(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed) {
  const char *here = format("%s/", path_in(NULL, "."));
  struct bug_counts counts = bugs_count(bugs);
  for (size_t i = 0; i < counts.active; i++) print_bug(out, i + 1, bugs->items[i], here);
  print_briefly(out, "Ignored, but still there:", bugs->items + counts.active, counts.ignored,
                here);
  print_briefly(out, "Fixed:", bugs->items + counts.active + counts.ignored, counts.fixed, here);
  print_unconfirmed(out, unconfirmed, here);
}

static void write_source(struct json *json, const struct frame *frame) {
  json_string(json, "function", frame->function);
  json_string(json, "file", frame->file);
  json_positive(json, "line", frame->line);
}

static void write_frames(struct json *json, const struct frame *frames, size_t depth) {
  json_array(json, "frames");
  for (const struct frame *frame = frames; frame < frames + depth; frame++) {
    json_object(json, NULL);
    write_source(json, frame);
    json_string(json, "module", frame->module);
    json_string(json, "offset", frame->module ? format("0x%" PRIx64, frame->offset) : NULL);
    json_end(json, 1);
  }
  json_end(json, 1);
}

static void write_origin(struct json *json, const struct bug *bug) {
  if (!bug->origin) {
    json_string(json, "origin", NULL);
    return;
  }
  json_object(json, "origin");
  json_string(json, "kind", bug->origin);
  json_string(json, "location", bug->origin_depth ? frame_location(bug->origin_frames) : "unknown");
  write_frames(json, bug->origin_frames, bug->origin_depth);
  json_end(json, 1);
}

static void write_command(struct json *json, const struct invocation *invocation) {
  json_string(json, "directory", invocation->directory);
  if (invocation->socket) json_string(json, "socket", invocation->socket);
  json_array(json, "command");
  for (const char **word = invocation_command(invocation).items; *word; word++)
    json_string(json, NULL, *word);
  json_end(json, 1);
}

static void write_bug(struct json *json, const struct bug *bug,
                      const struct invocation *invocation) {
  json_object(json, NULL);
  json_positive(json, "schema", SCHEMA_VERSION);
  json_string(json, "status",
              bug->novelty == BUG_FIXED ? "fixed"
              : bug->ignored            ? "ignored"
                                        : "confirmed");
  json_string(json, "id", bug->id);
  json_array(json, "former_ids");
  for (size_t i = 0; i < bug->former_id_count; i++) json_string(json, NULL, bug->former_ids[i]);
  json_end(json, 1);
  json_string(json, "baseline", novelty_name(bug));
  json_string(json, "kind", bug->kind);
  json_string(json, "location", bug->location);
  write_source(json, bug->depth ? bug->frames : &(struct frame){0});
  json_string(json, "access", bug->access);
  json_positive(json, "access_size", bug->access_size);
  json_number(json, "count", bug->count);
  json_boolean(json, "reproduced", bug_was_reproduced(bug));
  json_boolean(json, "after_ignored", bug->after_ignored);
  write_frames(json, bug->frames, bug->depth);
  write_origin(json, bug);
  json_string(json, "input", bug->kept_input ?: bug->input);
  (bug->input ? json_number : json_positive)(json, "input_size", bug->input_size);
  json_string(json, "original", bug->input);
  json_string(json, "minimized", bug->minimized);
  json_string(json, "report", bug->report);
  json_string(json, "script", bug->script);
  write_command(json, invocation);
  json_end(json, 1);
}

static void write_group(struct json *json, const struct unconfirmed_group *group,
                        const struct invocation *invocation) {
  json_object(json, NULL);
  json_positive(json, "schema", SCHEMA_VERSION);
  json_string(json, "status", "unconfirmed");
  json_string(json, "kind", UNCONFIRMED_KIND);
  json_string(json, "location", group->first->place ?: "unknown");
  json_string(json, "reason", group->first->reason);
  json_positive(json, "count", group->count);
  json_string(json, "input", group->first->input);
  json_positive(json, "input_size", group->first->size);
  write_command(json, invocation);
  json_end(json, 1);
}

void print_json(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed,
                const struct invocation *invocation) {
  struct json json = {.out = out};
  json_array(&json, NULL);
  for (size_t i = 0; i < bugs->count; i++) write_bug(&json, bugs->items[i], invocation);
  for (size_t i = 0; i < unconfirmed->count; i++)
    write_group(&json, &unconfirmed->items[i], invocation);
  json_end(&json, 1);
}
