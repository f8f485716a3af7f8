// Which lines have code. GCC also puts statement markers on those that have none, such as
// declarations and assertions that are turned off, and only unoptimised functions tell them apart.
#ifndef RETTOKEN_PLUGIN_LINES_CODE_LINES_H
#define RETTOKEN_PLUGIN_LINES_CODE_LINES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Call as the plugin starts.
void watch_for_code_lines(const char *plugin);

// Whether the source has nothing that corresponds to the statement.
bool is_bookkeeping(gimple *statement);

bool line_has_code(const expanded_location &place);

} // namespace rettoken

#endif
