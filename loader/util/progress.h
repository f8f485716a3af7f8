/* A line on stderr that is written over and over. It shows only on a terminal. */
#ifndef RETTOKEN_LOADER_UTIL_PROGRESS_H
#define RETTOKEN_LOADER_UTIL_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

bool progress_is_visible(void);
void progress_show(const char *text);
void progress_bar(const char *label, size_t done, size_t total);

/* Call it before printing anything else. */
void progress_clear(void);

#endif
