/* What the runtime does around each input that libFuzzer runs. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_INPUT_H
#define RETTOKEN_ENGINES_LIBFUZZER_INPUT_H

#include <stddef.h>
#include <stdint.h>

/* Calls the harness, and returns its result. */
int input_run(const uint8_t *data, size_t size);

#endif
