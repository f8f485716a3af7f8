/* Turns the checks off when the program runs under Valgrind's Memcheck. A check branches on the
 * memory that it looks at, so Memcheck would report every check of an uninitialised byte. */
#ifndef RETTOKEN_UNINIT_MEMCHECK_H
#define RETTOKEN_UNINIT_MEMCHECK_H

#include "rettoken-abi.h"

/* Stops the runtime's checks, and the module's inline ones. */
void memcheck_stop_checks(struct rettoken_module *module);

#endif
