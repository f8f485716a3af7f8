/* The seccomp filter of a resetting runner. It lets through the calls that need no undoing, and
 * raises SIGSYS for the rest. It cannot be removed, so the runner must never fork or exec. */
#ifndef RETTOKEN_SERVER_FILTER_H
#define RETTOKEN_SERVER_FILTER_H

#include <stdbool.h>

bool filter_install(void);

#endif
