#include "findings/ignore_list.h"

#include "findings/known.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LIST = 1 << 20 };

char *ignore_list_read(const char *path) {
  char *text = is_folder(path) ? NULL : file_head(path, LONGEST_LIST);
  if (!text)
    fail(STATUS_USAGE, "cannot read the ignore file %s: %s", path,
         strerror(is_folder(path) ? EISDIR : errno));
  return format("%s\n", after(text, "\xef\xbb\xbf") ?: text);
}

static char *lines_for(const char *item, const char *const *results) {
  const char *dash = strrchr(item, '-');
  bool is_file = access(item, F_OK) == 0 && !is_folder(item);
  if (is_file || !is_bug_id(dash ? dash + 1 : item)) return ignore_list_read(item);
  for (const char *const *result = results; *result; result++) {
    char *lines = known_bug_ignore_lines(*result, item);
    if (lines) return lines;
  }
  fail(STATUS_USAGE,
       "--ignore: there is no bug %s in %s; take an id from the last triage, or name a file", item,
       *results ? known_bugs_file(*results) : "any earlier result");
}

char *ignore_list_lines(const char *value, const char *const *results) {
  if (access(value, F_OK) == 0) return lines_for(value, results);
  char *lines = format("%s", ""), *rest = format("%s", value);
  for (char *item; (item = strsep(&rest, ","));) {
    item += strspn(item, " ");
    if (*item) lines = format("%s%s", lines, lines_for(item, results));
  }
  return lines;
}

const char *ignore_list_file(const char *value, const char *triage_folder) {
  const char *path = scratch_path("ignore-option");
  file_write(path, ignore_list_lines(value, (const char *[]){triage_folder, NULL}));
  return path;
}

bool ignore_list_names(const char *lines, const struct bug *bug) {
  return bug->depth && strstr(lines, bug->location);
}
