/* The report, in LeakSanitizer's line shapes. */
#ifndef RETTOKEN_LEAKS_PRINT_H
#define RETTOKEN_LEAKS_PRINT_H

#include "leaks/mark.h"

/* Merges and reorders the items. Call it within writer_print_and_return. */
void print_leaks(struct leaks *leaks);

#endif
