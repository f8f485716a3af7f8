/* Under Memcheck every check of ours would be a use of the memory that it looks at. */
#ifndef RETTOKEN_UNINIT_MEMCHECK_H
#define RETTOKEN_UNINIT_MEMCHECK_H

#include "rettoken-abi.h"

/* Stops the runtime's checks, and the module's inline ones. */
void memcheck_stop_checks(struct rettoken_module *module);

#endif
