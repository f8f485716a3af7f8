/* Mode uninit. Fresh memory holds a fill, and code that meets the fill has a "suspect". Whether a
 * suspect is a bug is for Memcheck to say, in another run of the same program. */
#ifndef RETTOKEN_UNINIT_MODE_H
#define RETTOKEN_UNINIT_MODE_H

#include "rettoken-abi.h"

/* Call for every module, once traits.unit_flags and the poison are settled. */
void uninit_add_module(struct rettoken_module *module);

#endif
