// Mode uninit. Fresh memory holds a fill byte, and a probe is inline code that calls the runtime
// when the program may be using an uninitialised value. The runtime notes such a place as a
// suspect, for Memcheck to confirm in another run.
#ifndef RETTOKEN_PLUGIN_UNINIT_PROBES_H
#define RETTOKEN_PLUGIN_UNINIT_PROBES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For each checked function, after its token checks are in.

// Loads that may see the fill.
void probe_loads(function *fn);
// Variables in registers that may have been given no value.
void probe_unset_values(function *fn);
// Pointers handed to code that has no probes.
void probe_foreign_calls(function *fn);

// For the unit: the symbols by which callers tell that its functions have probes.
void note_probed_functions();
const std::set<std::string> &probed_function_markers();

} // namespace rettoken

#endif
