#include "commands/triage/tally.h"

#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

enum { NAMED_PER_KIND = 20 };

struct tally tally_open(const char *results) {
  return (struct tally){.results = results, .list = file_create_stream(scratch_path(SKIPPED_NAME))};
}

static void add_remark(struct tally *tally, enum remark remark, const char *verb, const char *path,
                       const char *reason) {
  say(tally->list, "%s: %s", path, reason);
  size_t count = ++tally->remarks[remark];
  if (count <= NAMED_PER_KIND || !tally->results) {
    progress_clear();
    note("%s %s: %s", verb, path, reason);
  } else if (count == NAMED_PER_KIND + 1) {
    progress_clear();
    note("more like that are named only in %s/" SKIPPED_NAME, tally->results);
  }
}

void tally_skip(struct tally *tally, enum remark remark, const char *path, const char *reason) {
  tally->skipped++;
  add_remark(tally, remark, "skipped", path, reason);
}

void tally_slow(struct tally *tally, const char *input, const char *reason) {
  add_remark(tally, REMARK_SLOW, "no bug in", input, reason);
}

void tally_unconfirmed(struct tally *tally, const struct suspect_input *item) {
  tally->skipped++;
  say(tally->list, "%s: unconfirmed suspect: %s", item->input, item->reason);
}

const char *tally_close(struct tally *tally) {
  const char *path = scratch_path(SKIPPED_NAME);
  file_close_stream(tally->list, path);
  return path;
}

/* Adds to the closing line, unless there is nothing to count. */
static void print_count(FILE *out, size_t count, const char *noun, const char *rest) {
  if (count) fprintf(out, "; %zu %s%s%s", count, noun, *noun ? plural(count) : "", rest);
}

void tally_print(FILE *out, const struct tally *tally, const struct bugs *bugs,
                 const struct suspect_inputs *suspect_inputs) {
  static const char *const labels[] = {[REMARK_CLEAN] = "not reproduced",
                                       [REMARK_HANG] = "hanging",
                                       [REMARK_EMPTY] = "empty",
                                       [REMARK_UNREADABLE] = "unreadable",
                                       [REMARK_SLOW] = "only slow"};
  struct bug_counts counts = bugs_count(bugs);
  if (counts.active)
    fprintf(out, "%zu bug%s in %zu failing input%s", counts.active, plural(counts.active),
            tally->failing, plural(tally->failing));
  else
    fprintf(out, "No %sbugs in %zu input%s", counts.ignored ? "further " : "", tally->inputs,
            plural(tally->inputs));
  if (bugs->compared)
    fprintf(out, "; %zu new, %zu known, %zu fixed", counts.new, counts.active - counts.new,
            counts.fixed);
  print_count(out, counts.ignored, "bug", " ignored");
  for (size_t i = 0; i < LENGTH_OF(labels); i++) print_count(out, tally->remarks[i], "", labels[i]);
  print_count(out, counts.unreproduced, "bug", " seen only while fuzzing");
  print_count(out, tally->remarks[REMARK_REPORT], "kept report", " skipped");
  print_count(out, suspect_inputs_count(suspect_inputs, SUSPECT_HARMLESS), "harmless suspect", "");
  print_count(out, suspect_inputs_count(suspect_inputs, SUSPECT_UNCONFIRMED), "unconfirmed suspect",
              "");
  fputs(".\n", out);
}
