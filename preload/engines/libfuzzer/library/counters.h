/* Gives libFuzzer the program's counters, and the place in the code that each stands for. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_COUNTERS_H
#define RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_COUNTERS_H

#include "common/range.h"

/* Counters that `code` does not seem to count are put down to the one before, or to its start. */
void counters_add(uint8_t *start, uint8_t *end, struct range code);

#endif
