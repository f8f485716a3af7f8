#include "engines/libfuzzer/plan.h"

#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/* libFuzzer's own limit for inputs, unless it is given one. */
enum { LONGEST_INPUT = 1 << 20 };

/* As long as AFL++ waits before it calls a run a hang. libFuzzer would wait for 20 minutes. */
enum { DEFAULT_TIMEOUT_MS = 1000 };

const char *libfuzzer_instance_name(const char *name, unsigned index) {
  return index ? format("%s-libfuzzer-%u", name, index + 1) : format("%s-libfuzzer", name);
}

const char *libfuzzer_corpus(const char *output, const char *name) {
  return format("%s/%s/queue", output, libfuzzer_instance_name(name, 0));
}

static void write_lines(const char *path, const struct arguments *lines, const char *quote) {
  FILE *file = file_create_stream(path);
  for (size_t i = 0; i < lines->count; i++)
    fprintf(file, "%s%s%s\n", quote, lines->items[i], quote);
  file_close_stream(file, path);
}

static void make_folder(const char *instance, const char *name) {
  const char *path = path_in(instance, name);
  if (!folder_make(path)) fail(STATUS_FAILED, "cannot write to %s: %s", path, strerror(errno));
}

void libfuzzer_plan_write(const struct libfuzzer_plan *plan, const struct instance *instance) {
  make_folder(instance->folder, "queue");
  make_folder(instance->folder, "crashes");
  file_write(path_in(instance->folder, ".libfuzzer"), "");
  write_lines(path_in(instance->folder, "cmdline"), &plan->command, "");
  if (plan->dictionary.count)
    write_lines(path_in(instance->folder, "dictionary"), &plan->dictionary, "\"");
}

size_t libfuzzer_plan_longest(const struct libfuzzer_plan *plan) {
  return plan->longest_input ?: LONGEST_INPUT;
}

/* libFuzzer reads its numbers as int. */
static void add_number(struct arguments *words, const char *flag, unsigned long number) {
  arguments_add(words, format("-%s=%lu", flag, number < INT_MAX ? number : INT_MAX));
}

static void add_limits(struct arguments *words, const struct libfuzzer_plan *plan) {
  add_number(words, "timeout", ((plan->timeout_ms ?: DEFAULT_TIMEOUT_MS) + 999) / 1000);
  add_number(words, "rss_limit_mb", plan->memory_limit_mb);
  if (plan->allows_large_requests) add_number(words, "malloc_limit_mb", INT_MAX);
  add_number(words, "detect_leaks", plan->leaks);
  if (plan->longest_input) add_number(words, "max_len", plan->longest_input);
}

/* The harness's flags may be libFuzzer's, and then win over ours. libFuzzer would take its other
 * arguments for inputs, so those come last, where only LLVMFuzzerInitialize looks. */
static void add_own_arguments(struct arguments *words, const struct libfuzzer_plan *plan) {
  for (char **word = plan->arguments; *word; word++)
    if (**word == '-' && !strstr(*word, "@@")) arguments_add(words, format("%s", *word));
  add_number(words, "ignore_remaining_args", 1);
  for (char **word = plan->arguments; *word; word++)
    if (**word != '-' && !strstr(*word, "@@")) arguments_add(words, format("%s", *word));
}

struct arguments libfuzzer_plan_words(const struct libfuzzer_plan *plan,
                                      const struct instance *instance, unsigned long serial,
                                      unsigned long runs_done) {
  struct arguments words = {0};
  arguments_add(&words, format("%s", plan->target.program));
  arguments_add(&words, format("%s/%s-libfuzzer/queue", plan->output, plan->name));
  arguments_add(&words, format("-artifact_prefix=%s/crashes/", instance->folder));
  if (plan->dictionary.count)
    arguments_add(&words, format("-dict=%s/dictionary", instance->folder));
  add_number(&words, "close_fd_mask", 3); /* The harness's output goes; reports stay. */
  add_number(&words, "print_final_stats", 1);
  add_number(&words, "print_funcs", 0);
  add_limits(&words, plan);
  if (plan->runs) add_number(&words, "runs", plan->runs - runs_done);
  /* With the same seed, each process would end at the same finding. */
  if (plan->seed) add_number(&words, "seed", (plan->seed + serial) % INT_MAX);
  add_own_arguments(&words, plan);
  return words;
}
