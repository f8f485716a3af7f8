#include "engines/afl/folders.h"

#include "common/options.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_STATS = 64 << 10 };

const char *campaign_library_path(const char *campaign) {
  enum { LONGEST_VARIABLE = 128 << 10 };
  char *value = file_head(format("%s/" LIBRARY_PATH_RECORD, campaign), LONGEST_VARIABLE);
  if (value) value[strcspn(value, "\r\n")] = 0;
  return value && *value ? value : NULL;
}

bool folder_is_instance(const char *path) {
  return folder_has(path, "crashes/") || folder_has(path, "queue/");
}

static void add_inputs(const char *folder, void *total) {
  *(size_t *)total += folder_each(folder, "id[:_]*", NULL, NULL);
}

/* On resuming, afl-fuzz renames crashes to crashes.DATE. */
size_t instance_count(const char *instance, const char *kind) {
  size_t total = 0;
  char *pattern = format("%s*", kind);
  folder_each(instance, pattern, add_inputs, &total);
  free(pattern);
  return total;
}

bool instance_has_results(const char *instance) {
  const char *queue = format("%s/queue", instance);
  return folder_has(instance, "fuzzer_stats") || folder_has(instance, "_resume") ||
         instance_count(instance, "crashes") || instance_count(instance, "hangs") ||
         folder_each(queue, "id:*,src:*", NULL, NULL);
}

bool instance_is_libfuzzer(const char *instance) { return folder_has(instance, ".libfuzzer"); }

void instance_each_folder_of_findings(const char *instance,
                                      void (*visit)(const char *path, void *context),
                                      void *context) {
  folder_each(instance, "crashes*", visit, context);
  folder_each(instance, "hangs*", visit, context);
}

char *instance_queue(const char *instance) { return format("%s/queue", instance); }

bool is_afl_readme(const char *path) { return is_one_of(basename(path), "README.txt"); }

/* An input that afl-fuzz made or imported has the number of its source in its name. */
bool is_afl_seed(const char *path) {
  const char *name = basename(path);
  return strstr(name, ",orig:") || !strstr(name, ",src:");
}

time_t instance_start_time(const char *instance) {
  char *record = format("%s/cmdline", instance);
  struct stat status;
  time_t start = stat(record, &status) == 0 ? status.st_mtime : 0;
  free(record);
  if (!start) start = folder_has(instance, "fuzzer_setup") || folder_has(instance, "fuzzer_stats");
  return start;
}

/* Raises `*context` to the instance's start, which is when afl-fuzz wrote `cmdline`. In a copy of
 * the folder that file has a new time, so the last update in the statistics caps it. */
static void consider_start(const char *instance, void *context) {
  int64_t *latest = context;
  struct stat file;
  if (stat(format("%s/cmdline", instance), &file) != 0) return;
  int64_t start = nanoseconds(file.st_mtim);
  char *stats = file_head(format("%s/fuzzer_stats", instance), LONGEST_STATS);
  const char *field = text_field(stats, "last_update");
  int64_t seconds = field ? strtoll(field, NULL, 10) : 0;
  if (seconds > 0 && seconds < start / NANOSECONDS) start = (seconds + 1) * NANOSECONDS;
  if (start > *latest) *latest = start;
  free(stats);
}

int64_t campaign_last_start(const char *campaign) {
  int64_t start = 0;
  folder_each(campaign, "*", consider_start, &start);
  return start;
}

void campaign_remove_stale_lock(const char *campaign) {
  unlink(format("%s/.affinity_lock", campaign));
}

const char *instance_socket(const char *instance) {
  const char *socket = file_head(format("%s/" SOCKET_RECORD, instance), OPTION_PATH_MAX);
  return socket && *socket ? socket : NULL;
}

bool instance_discards_files(const char *instance) {
  enum { WITH_ALL_OPTIONS = 16 << 10 };
  const char *words = file_head(format("%s/cmdline", instance), WITH_ALL_OPTIONS);
  const char *option = words ? strstr(words, "\n--files=discard\n") : NULL;
  return option && strstr(words, "\nrun\n") && strstr(words, "\nrun\n") < option;
}
