#include "commands/fuzz/ignore.h"

#include "findings/known.h"
#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *read_file(const char *path) {
  FILE *file = fopen(path, "re");
  char *text = NULL;
  ssize_t length = file ? getdelim(&text, &(size_t){0}, 0, file) : -1;
  if (!file || ferror(file)) fail(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
  fclose(file);
  if (length > 0 && !text[length - 1])
    fail(STATUS_USAGE, "%s is not plain text; save it as UTF-8", path);
  if (length <= 0) free(text);
  return length > 0 ? text : format("%s", "");
}

static char *read_source(const char *output, const char *source) {
  if (!is_folder(source) && (access(source, F_OK) == 0 || errno == EACCES))
    return read_file(source);
  const char *triage = path_in(output, "triage");
  char *lines = folder_has(triage, "bugs.json") ? known_bug_ignore_lines(triage, source) : NULL;
  if (!lines)
    fail(STATUS_USAGE,
         "--ignore=%s is neither a file nor the id of a bug in %s; `rettoken triage %s` lists the "
         "bugs, each with a folder whose name ends in its id",
         source, triage, output);
  return lines;
}

/* Appends the lines that `all` lacks. It starts and ends with a line break. */
static char *merge(char *all, char *text) {
  if (after(text, "\xef\xbb\xbf")) text += 3;
  for (char *line; (line = strsep(&text, "\r\n"));) {
    while (isspace((unsigned char)*line)) line++;
    for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);) line[--end] = 0;
    char *whole = format("\n%s\n", line);
    if (*line && !strstr(all, whole)) {
      char *longer = format("%s%s\n", all, line);
      free(all);
      all = longer;
    }
    free(whole);
  }
  return all;
}

const char *ignore_collect(const char *output, const struct arguments *sources) {
  char *all = format("\n");
  if (folder_has(output, IGNORE_FILE)) all = merge(all, read_file(path_in(output, IGNORE_FILE)));
  for (size_t i = 0; i < sources->count; i++)
    all = merge(all, read_source(output, sources->items[i]));
  if (sources->count && !all[1]) note("--ignore names no place, so no error is ignored");
  return all[1] ? all + 1 : NULL;
}
