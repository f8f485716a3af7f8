#include "commands/cover/lcov.h"

#include "commands/cover/summary.h"
#include "target/target.h"
#include "util/child.h"
#include "util/escape.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GENHTML_MS = 3600 * 1000, MOST_NAMED = 5 };

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

/* lcov knows a file's functions by their names, which end at a comma. So an overload has its line
 * after its name. The result belongs to `taken`. */
static const char *unique_name(const struct source_function *function, void **taken) {
  char *name = format("%s", function->name);
  for (char *comma = name; (comma = strchr(comma, ','));) *comma = '_';
  while (tfind(name, taken, by_text)) {
    char *plain = name;
    name = format("%s:%u", plain, function->heading->number);
    free(plain);
  }
  checked(tsearch(name, taken, by_text));
  return name;
}

static void print_functions(FILE *out, const struct source_file *file, bool counts) {
  void *taken = NULL;
  BUFFER_EACH(&file->functions, struct source_function *, function) {
    if (counts)
      fprintf(out, "FNDA:%zu,", (*function)->tally.inputs);
    else
      fprintf(out, "FN:%u,", (*function)->heading->number);
    print_escaped(out, unique_name(*function, &taken), "");
    fputc('\n', out);
  }
  tdestroy(taken, free);
}

static void print_record(FILE *out, const struct source_file *file) {
  struct share lines = share_of_lines(file), functions = share_of_functions(file);
  fputs("TN:\nSF:", out);
  if (strpbrk(file->path, "\r\n"))
    print_escaped(out, file->path, "");
  else
    fputs(file->path, out);
  fputc('\n', out);
  print_functions(out, file, false);
  print_functions(out, file, true);
  fprintf(out, "FNF:%zu\nFNH:%zu\n", functions.all, functions.reached);
  BUFFER_EACH(&file->lines, struct source_line *, line) {
    fprintf(out, "DA:%u,%zu\n", (*line)->number, (*line)->tally.inputs);
  }
  fprintf(out, "LF:%zu\nLH:%zu\nend_of_record\n", lines.all, lines.reached);
}

void lcov_print(FILE *out, const struct source *source) {
  BUFFER_EACH(&source->files, struct source_file *, file) { print_record(out, *file); }
}

const char *lcov_require_genhtml(void) {
  const char *path = target_on_path("genhtml");
  if (!path) fail(STATUS_FAILED, "--html needs genhtml; install the package lcov");
  return path_in(NULL, path);
}

static const char *write_readable_files(const struct source *source) {
  const char *path = scratch_path("lines.info");
  FILE *out = file_create_stream(path);
  size_t missing = 0;
  BUFFER_EACH(&source->files, struct source_file *, file) {
    if (access((*file)->path, R_OK) == 0 && !strpbrk((*file)->path, "\r\n"))
      print_record(out, *file);
    else if (++missing <= MOST_NAMED)
      note("cannot read %s, so the pages leave it out", (*file)->path);
  }
  if (missing > MOST_NAMED) note("the same goes for %zu more", missing - MOST_NAMED);
  file_close_stream(out, path);
  if (missing == BUFFER_COUNT(&source->files, void *))
    fail(STATUS_FAILED, "the pages need the source; put it back where it was compiled, or after "
                        "-ffile-prefix-map name its folder with --source");
  return path;
}

/* From version 2 on, genhtml refuses what it takes for contradictions, such as a lambda that was
 * never called on a line that was reached. Version 1 refuses the option that allows them. */
static bool is_strict(const char *genhtml) {
  char *output;
  child_run((struct launch){.words = (const char *[]){genhtml, "--version", NULL}}, GENHTML_MS,
            &output);
  bool strict = !strstr(output, "version 1.");
  free(output);
  return strict;
}

void lcov_write_html(const char *genhtml, const char *folder, const struct source *source) {
  const char *words[] = {genhtml,
                         "--quiet",
                         "--legend",
                         "--title=rettoken cover",
                         format("--output-directory=%s", path_in(NULL, folder)),
                         write_readable_files(source),
                         is_strict(genhtml) ? "--ignore-errors=inconsistent,range" : NULL,
                         NULL};
  char *output;
  progress_show("writing the pages");
  int status = child_run((struct launch){.words = words}, GENHTML_MS, &output);
  progress_clear();
  if (status)
    fail(STATUS_FAILED, "genhtml ended with %s, after: %s", child_describe(status),
         text_last_line(output));
  free(output);
}
