// Mode uninit: probes that tell the runtime of a suspect. They run after the token checks are in.
#ifndef RETTOKEN_PLUGIN_UNINIT_PROBES_H
#define RETTOKEN_PLUGIN_UNINIT_PROBES_H

#include "../emit.h"

namespace rettoken {

// The runtime's fields in this module, as operands.
std::string fill_operand();
std::string live_operand();

// Loads that may see the fill.
void probe_loads(function *fn);
// Variables in registers that may have been given no value.
void probe_unset_values(function *fn);
// Pointers handed to code that has no probes.
void probe_foreign_calls(function *fn);

// The symbols by which callers tell that this unit's functions have probes.
void note_probed_functions();
std::string probed_function_labels();

} // namespace rettoken

#endif
