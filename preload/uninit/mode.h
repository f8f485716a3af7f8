/* Mode uninit. Fresh memory holds a fill byte, and a place in the code that uses such a byte is a
 * "suspect". The byte may also be real data, so whether a suspect is a bug is for Memcheck to say,
 * in another run of the same program. */
#ifndef RETTOKEN_UNINIT_MODE_H
#define RETTOKEN_UNINIT_MODE_H

#include "rettoken-abi.h"

/* The `start` and `add_module` of modes/mode.h. */
void uninit_start(void);
void uninit_add_module(struct rettoken_module *module);

#endif
