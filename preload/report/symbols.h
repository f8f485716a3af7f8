/* Prints call stacks with functions, files and lines, from libbacktrace. */
#ifndef RETTOKEN_REPORT_SYMBOLS_H
#define RETTOKEN_REPORT_SYMBOLS_H

#include "report/stack.h"

/* `pcs` point into the instructions, not after them. The runtime's own frames are left out, but for
 * the function that the program called. Ends with an empty line. */
void symbols_print_stack(const uintptr_t *pcs, size_t count);

void symbols_print_error_stack(const struct stack *stack);

/* " FILE:LINE in FUNCTION" for the first frame of the program in that stack. */
void symbols_print_summary(const struct stack *stack);

/* The path of the module that holds `pc`, or NULL. */
const char *symbols_module(uintptr_t pc, uintptr_t *offset);
/* The symbol of the function that holds it, or NULL. */
const char *symbols_function(uintptr_t pc);

struct source_place {
  const char *function, *file; /* either may be NULL; the name is mangled */
  int line;
};

/* The function that holds `pc`, and then those that are inlined there, each with the line that it
 * has reached. Returns how many; at least one. The option symbolize does not apply. */
size_t symbols_nesting(uintptr_t pc, struct source_place *places, size_t most);

/* Whether `test` accepts the name of a function, source file or module in that stack. The option
 * symbolize does not apply. */
bool symbols_any_name(const uintptr_t *pcs, size_t count, bool (*test)(const char *name));

/* While set, a frame is an absolute path and an offset, whatever the options say. */
void symbols_set_bare(bool wanted);

bool symbols_in_runtime(uintptr_t pc);

/* A file's name, as strip_path_prefix leaves it. */
const char *symbols_shorten(const char *path);

#endif
