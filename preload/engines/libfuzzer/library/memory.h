/* libFuzzer's own memory, and its watch on the harness's. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_MEMORY_H
#define RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_MEMORY_H

#include <stdbool.h>

/* Has libFuzzer hear of each allocation, as -trace_malloc needs. Call before it starts. */
void memory_trace_all(void);

/* Around each call of the harness. */
void memory_begin_run(void);
void memory_end_run(void);

#endif
