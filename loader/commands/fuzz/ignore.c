#include "commands/fuzz/ignore.h"

#include "findings/ignore_list.h"
#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Appends the lines that `all` lacks. It starts and ends with a line break. */
static char *merge(char *all, char *text) {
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
  if (folder_has(output, IGNORE_FILE))
    all = merge(all, ignore_list_read(path_in(output, IGNORE_FILE)));
  const char *results[] = {path_in(output, "triage"), NULL};
  for (size_t i = 0; i < sources->count; i++)
    all = merge(all, ignore_list_lines(sources->items[i], results));
  if (sources->count && !all[1]) note("--ignore names no place, so no error is ignored");
  return all[1] ? all + 1 : NULL;
}
