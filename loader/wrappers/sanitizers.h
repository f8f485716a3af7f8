/* Requests for sanitizers that the wrappers cannot carry out: flags, and AFL++'s variables. */
#ifndef RETTOKEN_LOADER_WRAPPERS_SANITIZERS_H
#define RETTOKEN_LOADER_WRAPPERS_SANITIZERS_H

#include "modes.h"
#include "util/arguments.h"

#include <stdbool.h>

/* Whether a variable such as AFL_USE_UBSAN is set, to anything but nothing or 0. */
bool is_switched_on(const char *variable);

/* Prints one warning, with the remedy, for each request in the command or the environment that has
 * no effect in this mode. Queries and configure's probes get none. */
void warn_of_idle_requests(const struct arguments *given, const struct mode_row *mode);

#endif
