/* What the runtime calls: it starts libFuzzer, and stands between that and the harness. */
#include "engines/libfuzzer/library/counters.h"
#include "engines/libfuzzer/library/hints.h"
#include "engines/libfuzzer/library/host.h"
#include "engines/libfuzzer/library/memory.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *data, size_t size));
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

/* The number that the last -NAME=NUMBER gives; `flag` is that up to the number. */
static long value_of(char **argv, const char *flag, long initial) {
  for (argv++; *argv && strcmp(*argv, "-ignore_remaining_args=1") != 0; argv++)
    if (strncmp(*argv, flag, strlen(flag)) == 0) initial = strtol(*argv + strlen(flag), NULL, 10);
  return initial;
}

static enum hints_use use_of_hints(char **argv) {
  if (value_of(argv, "-use_value_profile=", 0)) return HINTS_AS_COVERAGE;
  bool mutates = value_of(argv, "-runs=", -1) && !value_of(argv, "-merge_inner=", 0);
  return mutates && value_of(argv, "-use_cmp=", 1) ? HINTS_FOR_MUTATIONS : HINTS_UNUSED;
}

/* LLVMFuzzerInitialize may change the flags, so they are read when the first input comes. */
static char ***arguments;

static int run_input(const uint8_t *data, size_t size) {
  if (arguments) hints_start(use_of_hints(*arguments));
  arguments = NULL;
  hints_begin_run();
  memory_begin_run();
  int result = __rettoken_libfuzzer_host.test(data, size);
  memory_end_run();
  return result;
}

static void add_module(const struct rettoken_module *module, struct range code) {
  counters_add(module->edges, module->edges_end, code);
  hints_add_words(module);
}

static int run(int argc, char **argv) {
  struct rettoken_harness *harness = __rettoken_libfuzzer_host.harness;
  harness->mutate = LLVMFuzzerMutate;
  if (harness->extra_counters != harness->extra_counters_end)
    counters_add(harness->extra_counters, harness->extra_counters_end,
                 (struct range){(uintptr_t)harness->test, (uintptr_t)harness->test});
  if (value_of(argv, "-trace_malloc=", 0)) memory_trace_all();
  arguments = &argv;
  int status = LLVMFuzzerRunDriver(&argc, &argv, run_input);
  arguments = NULL;
  return status;
}

__attribute__((visibility("default")))
const struct libfuzzer_library __rettoken_libfuzzer_library = {add_module, run};
