/* Under `rettoken cover`, gives each module's counters their place in the ledger of line-tables.h.
 * That works for a library that a run opens, and for a program that it starts, too. */
#ifndef RETTOKEN_START_LEDGER_H
#define RETTOKEN_START_LEDGER_H

#include "rettoken-abi.h"

#include <stdbool.h>

/* Returns false if there is no ledger, so that the counters belong in the fuzzer's map. */
bool ledger_add_module(const struct rettoken_module *module);

#endif
