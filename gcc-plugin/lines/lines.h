// Makes a function's line table: which lines each block holds, and how the blocks hang together.
#ifndef RETTOKEN_PLUGIN_LINES_LINES_H
#define RETTOKEN_PLUGIN_LINES_LINES_H

#include "gcc-plugin/arch/x86_64/sections.h"

namespace rettoken {

// Call it before any code is added, with the dominators known. The nth of the `counted` blocks gets
// the function's nth counter.
LineTable make_line_table(function *fn, const std::vector<basic_block> &counted);

} // namespace rettoken

#endif
