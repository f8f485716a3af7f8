/* The report, in LeakSanitizer's line shapes. */
#ifndef RETTOKEN_LEAKS_PRINT_H
#define RETTOKEN_LEAKS_PRINT_H

#include "leaks/mark.h"

/* Merges and reorders the items. The caller is the writer's author. */
void print_leaks(struct leaks *leaks);

#endif
