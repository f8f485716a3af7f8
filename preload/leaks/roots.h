/* Where the roots are. */
#ifndef RETTOKEN_LEAKS_ROOTS_H
#define RETTOKEN_LEAKS_ROOTS_H

#include "leaks/stop.h"

void roots_init(void);

/* Regions that the program registers. One is removed by the very range that it was added with. */
void roots_add_region(struct range region);
void roots_remove_region(struct range region);

/* Why some roots cannot be found, or NULL. */
const char *roots_obstacle(void);

/* Gives every root to mark_from. The caller has stopped the other threads, and holds the dynamic
 * loader's list. False if /proc cannot be read. */
bool roots_mark(const struct thread_view *caller);

#endif
