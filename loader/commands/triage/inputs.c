#include "commands/triage/inputs.h"

#include "commands/triage/kept.h"
#include "engines/afl/folders.h"
#include "findings/report.h"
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

/* An instance of AFL++ records more of the command than one of libFuzzer. So it goes first, unless
 * it started this many seconds earlier, in another session. */
enum { SAME_SESSION = 60 };

static void add(struct inputs *inputs, const char *path, enum input_role role) {
  if (!inputs->list) inputs->list = checked(fdopen(scratch_file(), "w+"));
  fprintf(inputs->list, "%c%s%c", role, path, 0);
  inputs->count += role != INPUT_SUSPECT;
  inputs->added++;
}

void inputs_add_failure(struct inputs *inputs, const char *path, bool timed_out) {
  add(inputs, path, timed_out ? INPUT_HANG : INPUT_CRASH);
}

/* Returns true, and takes note of the folder, if it is there but closed to us. */
static bool add_if_unreadable(struct inputs *inputs, const char *folder) {
  if (!is_folder(folder) || access(folder, R_OK | X_OK) == 0) return false;
  if (!inputs->unreadable_count++) {
    inputs->unreadable_error = errno;
    inputs->unreadable = format("%s", folder);
  }
  add(inputs, folder, INPUT_CRASH);
  return true;
}

static size_t visit_folder(struct inputs *inputs, const char *folder, const char *pattern,
                           void (*visit)(const char *path, void *inputs)) {
  return add_if_unreadable(inputs, folder) ? 0 : folder_each(folder, pattern, visit, inputs);
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_suspect(const char *path) {
  return suspect_name_parse(path, &(struct suspect_name){0});
}

/* The name of the folder that holds a file, and what follows it. */
static const char *folder_part(const char *path) {
  const char *start = last_part(path);
  if (start > path) start--;
  while (start > path && start[-1] != '/') start--;
  return start;
}

/* What an input was saved for shows in libFuzzer's name for it, or in that of its folder: one of
 * AFL++'s, or a bug's. */
static void add_file(struct inputs *inputs, const char *path) {
  const char *name = last_part(path), *folder = folder_part(path);
  inputs->has_leaks |= after(name, "leak-") || after(folder, LEAK_KIND "-");
  inputs->has_out_of_memory |= after(name, "oom-") || after(folder, OUT_OF_MEMORY_KIND "-");
  bool slow = after(name, "timeout-") || after(name, "slow-unit-") || after(folder, "hangs/") ||
              after(folder, "hangs.") || after(folder, TIMEOUT_KIND "-");
  add(inputs, path, is_suspect(path) ? INPUT_SUSPECT : slow ? INPUT_HANG : INPUT_CRASH);
}

static void add_suspect(const char *path, void *inputs) {
  if (is_suspect(path)) add_file(inputs, path);
}

void inputs_add_suspects(struct inputs *inputs, const char *folder) {
  visit_folder(inputs, folder, "*", add_suspect);
}

static void add_report(const char *path, void *inputs) {
  arguments_add(&((struct inputs *)inputs)->reports, format("%s", path));
}

static void add_finding(const char *path, void *context) {
  struct inputs *inputs = context;
  if (after(last_part(path), "slow-unit-"))
    arguments_add(&inputs->slow, format("%s", path));
  else if (!is_afl_readme(path) && !add_if_unreadable(inputs, path))
    add_file(inputs, path);
}

static void add_corpus(const char *path, void *inputs) { add(inputs, path, INPUT_CORPUS); }

static void add_seed(const char *path, void *inputs) {
  if (is_afl_seed(path)) add_corpus(path, inputs);
}

static void add_findings(const char *folder, void *inputs) {
  visit_folder(inputs, folder, "*", add_finding);
}

static void consider_instance(struct inputs *inputs, const char *instance) {
  time_t start = instance_start_time(instance);
  if (start > SAME_SESSION && instance_is_libfuzzer(instance)) start -= SAME_SESSION;
  if (inputs->instance && start <= inputs->instance_start) return;
  free(inputs->instance);
  inputs->instance = checked(strdup(instance));
  inputs->instance_start = start;
}

static void consider_settings(struct inputs *inputs, const char *folder, const char *way) {
  if (inputs->settings.folder) return;
  char *campaign = format("%s%s", folder, way);
  inputs->settings = campaign_settings_read(campaign);
  free(campaign);
}

static void add_instance(const char *instance, void *context) {
  struct inputs *inputs = context;
  if (add_if_unreadable(inputs, instance) || !folder_is_instance(instance)) return;
  consider_instance(inputs, instance);
  instance_each_folder_of_findings(instance, add_findings, inputs);
  char *queue = instance_queue(instance);
  if (inputs->whole_queue || inputs->settings.leaks)
    visit_folder(inputs, queue, "*", add_corpus);
  else if (!inputs->has_seeds && !instance_is_libfuzzer(instance))
    inputs->has_seeds = visit_folder(inputs, queue, "*", add_seed);
  free(queue);
}

/* libFuzzer does not tell its seeds from the rest of its corpus. Without another fuzzer's, all of
 * that is replayed, so that a campaign with no findings still shows that the command works. */
static void add_libfuzzer_corpus(const char *instance, void *context) {
  struct inputs *inputs = context;
  if (inputs->has_seeds || inputs->whole_queue || inputs->settings.leaks ||
      !instance_is_libfuzzer(instance) || access(instance, R_OK) != 0)
    return;
  visit_folder(inputs, instance_queue(instance), "*", add_corpus);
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
  consider_settings(inputs, folder, "/../..");
}

static void add_path(struct inputs *inputs, char *path) {
  for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';) path[--end] = 0;
  if (!is_folder(path)) {
    add_file(inputs, path);
    look_above(inputs, dirname(path));
    return;
  }
  if (add_if_unreadable(inputs, path)) return;
  size_t instances = 0;
  folder_each(path, "*", count_instance, &instances);
  if (instances) {
    inputs->has_seeds = false;
    consider_settings(inputs, path, "");
    folder_each(path, "*", add_instance, inputs);
    folder_each(path, "*", add_libfuzzer_corpus, inputs);
    /* These two were among the folders above, so they have been named if they are unreadable. */
    folder_each(format("%s/" SUSPECTS_FOLDER, path), "*", add_suspect, inputs);
    folder_each(format("%s/" KEPT_FOLDER, path), "*.txt", add_report, inputs);
  } else if (folder_is_instance(path)) {
    consider_settings(inputs, path, "/..");
    add_instance(path, inputs);
    add_libfuzzer_corpus(path, inputs);
    inputs_add_suspects(inputs, format("%s/../" SUSPECTS_FOLDER, path));
    visit_folder(inputs, format("%s/../" KEPT_FOLDER, path), "*.txt", add_report);
  } else {
    add_findings(path, inputs);
    look_above(inputs, path);
    return;
  }
  inputs->has_leaks |= inputs->settings.leaks;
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
