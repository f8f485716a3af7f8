/* The list of the option ignore. It has the format of the plugin's allow lists: a line is
 * `fun: GLOB`, `src: GLOB` or a bare GLOB for a source file, and # starts a comment. After `src:` a
 * file may have a line's number. */
#ifndef RETTOKEN_REPORT_LISTS_IGNORE_H
#define RETTOKEN_REPORT_LISTS_IGNORE_H

#include "report/lists/lines.h"

/* The number of the first line that is not valid, which is put in `bad`; or 0. */
unsigned ignore_find_bad_line(struct span list, struct span *bad);

/* `name` may be mangled. A list may have it so, or demangled: whole, without its parameters, and
 * without its template's arguments or its scope. Neither function allocates. */
bool ignore_names_function(struct span list, const char *name);
bool ignore_names_source(struct span list, const char *file, int line);

/* The name as people read it, in `buffer` if it was mangled. It does not allocate either. */
const char *ignore_demangle(const char *name, char *buffer, size_t size);

#endif
