#include "findings/ignore_list.h"

#include "findings/ignore_rules.h"
#include "findings/known.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *ignore_list_read(const char *path) {
  FILE *file = fopen(path, "re");
  char *text = NULL;
  size_t capacity = 0;
  ssize_t length = file ? getdelim(&text, &capacity, 0, file) : -1;
  if (!file || ferror(file))
    fail(STATUS_USAGE, "cannot read the ignore file %s: %s", path, strerror(errno));
  fclose(file);
  if (length > 0 && !text[length - 1])
    fail(STATUS_USAGE, "%s holds zero bytes; save it as UTF-8", path);
  char *lines = format("%s\n", length > 0 ? after(text, "\xef\xbb\xbf") ?: text : "");
  free(text);
  unsigned bad = ignore_rules_bad_line(lines);
  if (bad)
    fail(STATUS_USAGE,
         "%s:%u: this line names no place to ignore; write fun:NAME, src:FILE or src:FILE:LINE",
         path, bad);
  return lines;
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
