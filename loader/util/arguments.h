/* Command lines, and GCC's response files. */
#ifndef RETTOKEN_LOADER_UTIL_ARGUMENTS_H
#define RETTOKEN_LOADER_UTIL_ARGUMENTS_H

#include <stddef.h>

/* Starts zeroed. Once it has items, a null pointer follows the last. The strings are borrowed. */
struct arguments {
  const char **items;
  size_t count, capacity;
  unsigned response_files; /* how many were expanded into the list */
};

void arguments_add(struct arguments *list, const char *argument);

/* Adds the argument, or for @FILE the arguments in that file, which may name further files. As in
 * GCC, an @FILE that cannot be read stands for itself. */
void arguments_expand(struct arguments *list, const char *argument);

/* Returns one @FILE argument that stands for the list. The file has no name, outlives exec, and
 * needs no cleaning up. */
const char *arguments_as_response_file(const struct arguments *list);

#endif
