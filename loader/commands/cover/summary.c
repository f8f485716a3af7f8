#include "commands/cover/summary.h"

#include "lines/frontier.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

struct share share_of_lines(const struct source_file *file) {
  struct share share = {0, BUFFER_COUNT(&file->lines, void *)};
  BUFFER_EACH(&file->lines, struct source_line *, line) {
    share.reached += (*line)->tally.inputs != 0;
  }
  return share;
}

struct share share_of_functions(const struct source_file *file) {
  struct share share = {0, BUFFER_COUNT(&file->functions, void *)};
  BUFFER_EACH(&file->functions, struct source_function *, function) {
    share.reached += (*function)->tally.inputs != 0;
  }
  return share;
}

/* Rounded down, so that 100% means all. */
static double percent(struct share share) {
  size_t thousandths = share.all ? 1000 * share.reached / share.all : 0;
  return (double)thousandths / 10;
}

/* The length of the folder that all files are in, with its last slash. */
static size_t common_length(const struct source *source) {
  const char *first = (*BUFFER_AT(&source->files, struct source_file *, 0))->path;
  size_t length = strlen(first);
  BUFFER_EACH(&source->files, struct source_file *, file) {
    while (length && (first[length - 1] != '/' || strncmp(first, (*file)->path, length) != 0))
      length--;
  }
  return length;
}

static void print_ways(FILE *out, const struct buffer *ways, size_t cut) {
  if (ways->size) fputs("\nUnreached lines behind branches:\n", out);
  BUFFER_EACH(ways, struct closed_way, way) {
    const struct source_line *branch = way->branch.line, *first = way->first;
    const struct source_function *function = way->branch.function;
    bool nearby = first->file == branch->file;
    say(out, "%7zu  %s:%u%s%s, towards %s%s%u", way->lines, branch->file->path + cut,
        branch->number, function ? " in " : "", function ? function->name : "",
        nearby ? "line" : first->file->path + cut, nearby ? " " : ":", first->number);
  }
}

void summary_print(FILE *out, const struct source *source, const struct buffer *ways,
                   size_t inputs) {
  size_t cut = common_length(source);
  struct share all_lines = {0}, all_functions = {0};
  say(out, "%22s %13s  Files in %.*s", "Lines", "Functions", (int)cut,
      (*BUFFER_AT(&source->files, struct source_file *, 0))->path);
  BUFFER_EACH(&source->files, struct source_file *, file) {
    struct share lines = share_of_lines(*file), functions = share_of_functions(*file);
    char *of_lines = format("%zu/%zu", lines.reached, lines.all);
    char *of_functions = format("%zu/%zu", functions.reached, functions.all);
    say(out, "%6.1f%% %14s %13s  %s", percent(lines), of_lines, of_functions, (*file)->path + cut);
    free(of_functions);
    free(of_lines);
    all_lines = (struct share){all_lines.reached + lines.reached, all_lines.all + lines.all};
    all_functions = (struct share){all_functions.reached + functions.reached,
                                   all_functions.all + functions.all};
  }
  print_ways(out, ways, cut);
  fprintf(out, "\n%zu input%s %zu of %zu lines (%.1f%%) and %zu of %zu functions (%.1f%%).\n",
          inputs, inputs == 1 ? " reaches" : "s reach", all_lines.reached, all_lines.all,
          percent(all_lines), all_functions.reached, all_functions.all, percent(all_functions));
}
