/* --minimize: shrinks the bugs' inputs one after another. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_SHRINK_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_SHRINK_H

#include "commands/triage/results.h"

/* The results must have been kept. Each smaller input is added to them at once, so an interruption
 * loses nothing. */
void shrink_inputs(const struct results *results);

#endif
