/* Prints call stacks with functions, files and lines, from libbacktrace. */
#ifndef RETTOKEN_REPORT_SYMBOLS_H
#define RETTOKEN_REPORT_SYMBOLS_H

#include "base/sys.h"

/* `pcs` point into the instructions, not after them. The runtime's own frames are left out, but for
 * the function that the program called. Ends with an empty line. */
void symbols_print_stack(const uintptr_t *pcs, size_t count);

/* " FILE:LINE in FUNCTION" for the first frame of the program in that stack. */
void symbols_print_summary(const uintptr_t *pcs, size_t count);

/* Whether `test` accepts the name of a function, source file or module in that stack. The option
 * symbolize does not apply. */
bool symbols_any_name(const uintptr_t *pcs, size_t count, bool (*test)(const char *name));

/* The innermost function at a place, and its line. What is unknown is NULL or 0. The strings stay.
 */
struct source_place {
  const char *function, *file, *module;
  int line;
  uintptr_t offset; /* in the module */
};
struct source_place symbols_find_source(uintptr_t pc);

/* While set, a frame is an absolute path and an offset, whatever the options say. */
void symbols_set_bare(bool wanted);

bool symbols_in_runtime(uintptr_t pc);

/* A file's name, as strip_path_prefix leaves it. */
const char *symbols_shorten(const char *path);

#endif
