#include "triage/print.h"

#include "common.h"
#include "files.h"
#include "triage/json.h"

#include <inttypes.h>

/* It rises when a field goes, or changes its meaning. */
enum { SCHEMA_VERSION = 1 };

enum { FRAMES_SHOWN = 4 };

void print_text(FILE *out, const struct bugs *bugs) {
  const char *here = format("%s/", path_in(NULL, "."));
  for (size_t i = 0; i < bugs->count; i++) {
    const struct bug *bug = bugs->items[i];
    say(out, "%zu. %s, seen %zu time%s", i + 1, bug_title(bug), bug->count, plural(bug->count));
    for (size_t j = 0; j < bug->depth && j < FRAMES_SHOWN; j++) {
      const char *place = frame_location(&bug->frames[j]), *function = bug->frames[j].function;
      say(out, "   %-10s %s%s%s", j ? "from" : "at", after(place, here) ?: place,
          function ? " in " : "", function ?: "");
    }
    say(out, "   input      %s (%zu byte%s)", bug->kept_input ?: bug->input, bug->input_size,
        plural(bug->input_size));
    if (bug->minimized)
      say(out, "   minimized  %s (%zu byte%s)", bug->minimized, bug->minimized_size,
          plural(bug->minimized_size));
    if (bug->report) say(out, "   report     %s", bug->report);
    fputc('\n', out);
  }
}

static void write_source(struct json *json, const struct frame *frame) {
  json_string(json, "function", frame->function);
  json_string(json, "file", frame->file);
  json_positive(json, "line", frame->line);
}

static void write_bug(struct json *json, const struct bug *bug, const struct recipe *recipe) {
  json_object(json, NULL);
  json_positive(json, "schema", SCHEMA_VERSION);
  json_string(json, "id", bug->id);
  json_string(json, "kind", bug->kind);
  json_string(json, "location", bug->location);
  write_source(json, bug->depth ? bug->frames : &(struct frame){0});
  json_string(json, "access", bug->access);
  json_positive(json, "access_size", bug->access_size);
  json_positive(json, "count", bug->count);
  json_array(json, "frames");
  for (const struct frame *frame = bug->frames; frame < bug->frames + bug->depth; frame++) {
    json_object(json, NULL);
    write_source(json, frame);
    json_string(json, "module", frame->module);
    json_string(json, "offset", frame->module ? format("0x%" PRIx64, frame->offset) : NULL);
    json_end(json, 1);
  }
  json_end(json, 1);
  json_string(json, "input", bug->kept_input ?: bug->input);
  json_positive(json, "input_size", bug->input_size);
  json_string(json, "original", bug->input);
  json_string(json, "minimized", bug->minimized);
  json_string(json, "report", bug->report);
  json_string(json, "directory", recipe->directory);
  json_array(json, "command");
  for (char **word = recipe->words; *word; word++) json_string(json, NULL, *word);
  json_end(json, 2);
}

void print_json(FILE *out, const struct bugs *bugs, const struct recipe *recipe) {
  struct json json = {.out = out};
  json_array(&json, NULL);
  for (size_t i = 0; i < bugs->count; i++) write_bug(&json, bugs->items[i], recipe);
  json_end(&json, 1);
}
