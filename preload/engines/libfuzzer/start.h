/* Loads libFuzzer, and gives it the harness and the program's counters. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_START_H
#define RETTOKEN_ENGINES_LIBFUZZER_START_H

#include "harness.h"
#include "rettoken-abi.h"

/* For each module, if process.by_libfuzzer. libfuzzer_take_over finds the earlier ones itself. */
void libfuzzer_add_module(const struct rettoken_module *module);

/* Says so if engine=libfuzzer cannot be carried out in this program. */
void libfuzzer_warn_if_idle(void);

/* Runs libFuzzer and exits, if process.by_libfuzzer. Otherwise it returns. */
void libfuzzer_take_over(struct rettoken_harness *harness, int argc, char **argv);

#endif
