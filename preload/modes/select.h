/* Starts the modes that the program's modules were built in. A program may mix several. */
#ifndef RETTOKEN_MODES_SELECT_H
#define RETTOKEN_MODES_SELECT_H

#include "common/text.h"
#include "modes.h"
#include "rettoken-abi.h"

/* Call for every module, once its flags are in traits.unit_flags. Ends the process if the modes so
 * far cannot share a program. */
void modes_add_module(struct rettoken_module *module);

/* These return sets of modes, with the bit 1 << mode for each. */
unsigned modes_present(void);
unsigned modes_with_checks(enum mode_checks checks);
unsigned modes_with_map(void);

/* Adds the names of a set to `text`, as in "shadow or tree". */
void modes_add_names(struct text *text, unsigned modes);

#endif
