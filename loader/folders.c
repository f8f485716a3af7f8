#include "folders.h"

#include "common.h"
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

size_t folder_each(const char *folder, const char *pattern,
                   void (*visit)(const char *path, void *context), void *context) {
  DIR *entries = opendir(folder);
  if (!entries) return 0;
  size_t count = 0;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0) continue;
    count++;
    if (!visit) continue;
    char *path = format("%s/%s", folder, entry->d_name);
    visit(path, context);
    free(path);
  }
  closedir(entries);
  errno = 0;
  return count;
}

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
