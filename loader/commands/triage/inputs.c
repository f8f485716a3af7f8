#include "commands/triage/inputs.h"

#include "commands/triage/kept.h"
#include "engines/afl/folders.h"
#include "findings/suspects.h"
#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add(struct inputs *inputs, const char *path, enum input_role role) {
  if (!inputs->list) inputs->list = checked(fdopen(scratch_file(), "w+"));
  fprintf(inputs->list, "%c%s%c", role, path, 0);
  inputs->count += role != INPUT_SUSPECT;
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_suspect(const char *path) {
  return suspect_name_parse(path, &(struct suspect_name){0});
}

static void add_file(struct inputs *inputs, const char *path) {
  add(inputs, path, is_suspect(path) ? INPUT_SUSPECT : INPUT_CRASH);
}

static void add_suspect(const char *path, void *inputs) {
  if (is_suspect(path)) add_file(inputs, path);
}

void inputs_add_suspects(struct inputs *inputs, const char *folder) {
  folder_each(folder, "*", add_suspect, inputs);
}

static void add_suspects_in(struct inputs *inputs, const char *path, const char *name) {
  char *folder = format("%s/%s", path, name);
  inputs_add_suspects(inputs, folder);
  free(folder);
}

static void add_report(const char *path, void *inputs) {
  arguments_add(&((struct inputs *)inputs)->reports, format("%s", path));
}

static void add_crash(const char *path, void *inputs) {
  if (!is_afl_readme(path)) add_file(inputs, path);
}

static void add_corpus(const char *path, void *inputs) { add(inputs, path, INPUT_CORPUS); }

static void add_seed(const char *path, void *inputs) {
  if (is_afl_seed(path)) add_corpus(path, inputs);
}

/* A folder that cannot be read is listed itself, and so is named among what was skipped. */
static void add_crashes(const char *folder, void *inputs) {
  if (!folder_each(folder, "*", add_crash, inputs) && errno && errno != ENOTDIR)
    add(inputs, folder, INPUT_CRASH);
}

static void consider_instance(struct inputs *inputs, const char *instance) {
  time_t start = instance_start_time(instance);
  if (inputs->instance && start <= inputs->instance_start) return;
  free(inputs->instance);
  inputs->instance = checked(strdup(instance));
  inputs->instance_start = start;
}

static void add_instance(const char *instance, void *context) {
  struct inputs *inputs = context;
  if (!folder_is_instance(instance)) {
    if (is_folder(instance) && access(instance, R_OK | X_OK) != 0)
      add(inputs, instance, INPUT_CRASH);
    return;
  }
  consider_instance(inputs, instance);
  instance_each_crash_folder(instance, add_crashes, inputs);
  char *queue = instance_queue(instance);
  if (inputs->whole_queue)
    folder_each(queue, "*", add_corpus, inputs);
  else if (!inputs->has_seeds)
    inputs->has_seeds = folder_each(queue, "*", add_seed, inputs);
  free(queue);
}

static void count_instance(const char *path, void *count) {
  *(size_t *)count += folder_is_instance(path);
}

static void consider_if_instance(const char *path, void *inputs) {
  if (folder_is_instance(path)) consider_instance(inputs, path);
}

/* Inputs that are named one by one may still lie in an instance's folder, or beside it. */
static void look_above(struct inputs *inputs, const char *folder) {
  char *above = format("%s/..", folder);
  if (!inputs->instance && folder_is_instance(above)) consider_instance(inputs, above);
  if (!inputs->instance && is_one_of(last_part(folder), SUSPECTS_FOLDER))
    folder_each(above, "*", consider_if_instance, inputs);
  free(above);
}

static void add_path(struct inputs *inputs, char *path) {
  for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';) path[--end] = 0;
  if (!is_folder(path)) {
    add_file(inputs, path);
    look_above(inputs, dirname(path));
    return;
  }
  size_t instances = 0;
  folder_each(path, "*", count_instance, &instances);
  if (instances) {
    inputs->has_seeds = false;
    folder_each(path, "*", add_instance, inputs);
    add_suspects_in(inputs, path, SUSPECTS_FOLDER);
    folder_each(format("%s/" KEPT_FOLDER, path), "*.txt", add_report, inputs);
  } else if (folder_is_instance(path)) {
    add_instance(path, inputs);
    add_suspects_in(inputs, path, "../" SUSPECTS_FOLDER);
    folder_each(format("%s/../" KEPT_FOLDER, path), "*.txt", add_report, inputs);
  } else {
    add_crashes(path, inputs);
    look_above(inputs, path);
    return;
  }
  if (!inputs->campaign) inputs->campaign = checked(strdup(path));
}

void inputs_add(struct inputs *inputs, const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 && errno != EACCES)
    fail(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
  char *copy = checked(strdup(path));
  add_path(inputs, copy);
  free(copy);
}

static char *trimmed(char *line) {
  if (after(line, "\xef\xbb\xbf")) line += 3;
  while (isspace((unsigned char)*line)) line++;
  for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);) line[--end] = 0;
  return line;
}

void inputs_add_list(struct inputs *inputs, const char *path) {
  FILE *file = is_one_of(path, "-") ? stdin : fopen(path, "re");
  char *text = NULL;
  size_t capacity = 0;
  for (ssize_t length; file && (length = getline(&text, &capacity, file)) > 0;) {
    if (memchr(text, 0, length))
      fail(STATUS_USAGE, "%s holds zero bytes; save it as UTF-8, with a path on each line", path);
    for (char *rest = text, *line; (line = strsep(&rest, "\r"));)
      if (*(line = trimmed(line))) add_path(inputs, line);
  }
  if (!file || ferror(file)) fail(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
  free(text);
  if (file != stdin) fclose(file);
}

const char *inputs_next(struct inputs *inputs, enum input_role *role) {
  if (!inputs->list) return NULL;
  if (!inputs->path && (ferror(inputs->list) || fseek(inputs->list, 0, SEEK_SET) != 0))
    fail(STATUS_FAILED, "cannot write the list of inputs: %s; set TMPDIR", strerror(errno));
  if (getdelim(&inputs->path, &inputs->capacity, 0, inputs->list) < 0) return NULL;
  *role = (enum input_role)inputs->path[0];
  return inputs->path + 1;
}
