#include "findings/known.h"

#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <errno.h>
#include <json-c/json.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_RESULT = 256 << 20 };

const char *known_bugs_file(const char *path) {
  if (!is_folder(path)) return path;
  return format(folder_has(path, "triage/bugs.json") ? "%s/triage/bugs.json" : "%s/bugs.json",
                path);
}

/* These three give NULL or 0 for a field that is missing, or of another type. */
static json_object *field_of(const json_object *object, const char *key, json_type type) {
  json_object *field = json_object_object_get(object, key);
  return json_object_is_type(field, type) ? field : NULL;
}

static const char *text_of(const json_object *object, const char *key) {
  json_object *field = field_of(object, key, json_type_string);
  return field ? format("%s", json_object_get_string(field)) : NULL;
}

static size_t number_of(const json_object *object, const char *key) {
  return json_object_get_uint64(field_of(object, key, json_type_int));
}

static size_t length_of(const json_object *array) {
  return array ? json_object_array_length(array) : 0;
}

static void read_frames(struct bug *bug, const json_object *frames) {
  for (size_t i = 0; i < length_of(frames) && bug->depth < BUG_FRAMES; i++) {
    const json_object *item = json_object_array_get_idx(frames, i);
    struct frame frame = {.function = text_of(item, "function"),
                          .file = text_of(item, "file"),
                          .module = text_of(item, "module"),
                          .line = number_of(item, "line"),
                          .offset = strtoull(text_of(item, "offset") ?: "", NULL, 16)};
    if (frame.file || frame.module) bug->frames[bug->depth++] = frame;
  }
}

static void read_former_ids(struct bug *bug, const json_object *ids) {
  for (size_t i = 0; i < length_of(ids); i++) {
    const char *id = json_object_get_string(json_object_array_get_idx(ids, i));
    if (id && is_bug_id(id)) bug_add_former_id(bug, strtoull(id, NULL, 16));
  }
}

/* The path in the file starts from where that triage ran. So look beside the file first. */
static const char *find_input(const struct bug *bug, const char *file, const char *recorded) {
  const char *beside = format("%s/%s-%s/input", dirname(format("%s", file)), bug->kind, bug->id);
  if (access(beside, F_OK) == 0) return beside;
  return recorded && access(recorded, F_OK) == 0 ? recorded : NULL;
}

/* NULL if the object is no bug. */
static struct bug *read_bug(const json_object *item, const char *file) {
  const char *id = text_of(item, "id"), *kind = text_of(item, "kind");
  if (!id || !is_bug_id(id) || !kind) return NULL;
  struct bug *bug = checked(malloc(sizeof *bug));
  *bug = (struct bug){.kind = kind,
                      .access = text_of(item, "access"),
                      .access_size = number_of(item, "access_size"),
                      .location = text_of(item, "location") ?: "unknown"};
  memcpy(bug->id, id, sizeof bug->id);
  read_frames(bug, field_of(item, "frames", json_type_array));
  read_former_ids(bug, field_of(item, "former_ids", json_type_array));
  bug->input = find_input(bug, file, text_of(item, "input"));
  if (bug->input) bug->input_size = number_of(item, "input_size");
  return bug;
}

static _Noreturn void reject(const char *file) {
  fail(STATUS_USAGE, "%s is not a result of triage; name a bugs.json, or the folder that holds it",
       file);
}

struct bugs known_bugs_read(const char *file) {
  char *text = file_head(file, LONGEST_RESULT);
  if (!text) fail(STATUS_USAGE, "cannot read %s: %s", file, strerror(errno));
  json_object *list = json_tokener_parse(after(text, "\xef\xbb\xbf") ?: text);
  if (!json_object_is_type(list, json_type_array)) reject(file);
  struct bugs bugs = {0};
  for (size_t i = 0; i < length_of(list); i++) {
    const json_object *item = json_object_array_get_idx(list, i);
    if (is_one_of(text_of(item, "status") ?: "", "unconfirmed|fixed")) continue;
    struct bug *bug = read_bug(item, file);
    if (!bug) reject(file);
    bugs_append(&bugs, bug);
  }
  json_object_put(list);
  free(text);
  return bugs;
}

/* A pattern that matches the name. What an ignore file cannot spell becomes a wildcard: its special
 * characters, and the \xNN that stands for a stray byte in the JSON. */
static char *pattern_for(const char *name, const char *special) {
  char *pattern = format("%s", name), *out = pattern;
  for (; *name; name++) {
    bool stray =
        after(name, "\\x") && isxdigit((unsigned char)name[2]) && isxdigit((unsigned char)name[3]);
    *out++ = stray ? '*' : strchr(special, *name) || iscntrl((unsigned char)*name) ? '?' : *name;
    name += stray ? strlen("xNN") : 0;
  }
  *out = 0;
  return pattern;
}

static char *ignore_lines_of(const struct bug *bug) {
  const struct frame *top = bug->frames;
  /* These have no one line: the run is stopped anywhere in its loop or its recursion. */
  bool whole_function = is_one_of(bug->kind, TIMEOUT_KIND "|stack-overflow") && top->function;
  if (top->file && top->line && !whole_function)
    return format("# bug %s\nsrc:%s:%u\n", bug->id, pattern_for(top->file, "#*[\\:"), top->line);
  if (top->function)
    return format("# bug %s\nfun:%s\n", bug->id, pattern_for(top->function, "#*[\\"));
  fail(STATUS_USAGE,
       "the bug %s cannot be ignored, since its place has no name; build the program with -g, do "
       "not strip it, and run triage again",
       bug->id);
}

char *known_bug_ignore_lines(const char *triage_folder, const char *id) {
  const char *file = known_bugs_file(triage_folder), *dash = strrchr(id, '-');
  if (access(file, F_OK) != 0 && errno != EACCES) return NULL;
  struct bugs bugs = known_bugs_read(file);
  for (size_t i = 0; i < bugs.count; i++)
    if (bug_has_id(bugs.items[i], dash ? dash + 1 : id)) return ignore_lines_of(bugs.items[i]);
  return NULL;
}
