/* Notes suspects: for the fork server, or in the log. Nothing here changes errno. */
#ifndef RETTOKEN_UNINIT_SUSPECT_H
#define RETTOKEN_UNINIT_SUSPECT_H

#include "base/unwind.h"

/* `at` is the suspect's place. `kind` and `stretch` are as in struct hit. */
void suspect_note(struct unwind_cursor at, unsigned kind, unsigned stretch);

/* For an interceptor whose function acts on these bytes, and does not merely copy them. */
void suspect_in_range(const void *start, size_t size);

#endif
