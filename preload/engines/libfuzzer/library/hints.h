/* Tells libFuzzer what the program compares its input with, for its mutations to try. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_HINTS_H
#define RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_HINTS_H

#include "rettoken-abi.h"

enum hints_use {
  HINTS_UNUSED,
  HINTS_FOR_MUTATIONS, /* a sample of the runs will do */
  HINTS_AS_COVERAGE,   /* -use_value_profile: every comparison of every run counts */
};

/* The constants that the plugin has found in the module are hints too. */
void hints_add_words(const struct rettoken_module *module);

void hints_start(enum hints_use use);

/* Call before each call of the harness. */
void hints_begin_run(void);

#endif
