/* What a program offers libFuzzer. A *harness* is a program linked with -fsanitize=fuzzer. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_PROGRAM_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_PROGRAM_H

#include <stdbool.h>

#define LIBFUZZER_REMEDY                                                                           \
  "install libclang-rt-dev (libclang-rt-14-dev on Debian 12), then configure and install "         \
  "rettoken again"

struct harness {
  bool is_harness;      /* from any compiler */
  bool has_mutator;     /* or a cross-over function; only libFuzzer calls those */
  const char *obstacle; /* why libFuzzer cannot run it, with the remedy; NULL if it can */
};

struct harness harness_read(const char *program);

/* The library that holds libFuzzer, beside our runtime; NULL if rettoken was built without it. */
const char *libfuzzer_library(void);

#endif
