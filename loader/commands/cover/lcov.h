/* The coverage as an lcov tracefile, and as the pages that lcov's genhtml makes of one. The source
 * must be sorted. */
#ifndef RETTOKEN_LOADER_COMMANDS_COVER_LCOV_H
#define RETTOKEN_LOADER_COMMANDS_COVER_LCOV_H

#include "lines/source.h"

#include <stdio.h>

void lcov_print(FILE *out, const struct source *source);

/* Returns the path of genhtml. Fails if there is none. */
const char *lcov_require_genhtml(void);

/* Files whose source cannot be read are named, and left out. Fails if that leaves none. */
void lcov_write_html(const char *genhtml, const char *folder, const struct source *source);

#endif
