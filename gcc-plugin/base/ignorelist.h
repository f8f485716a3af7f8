// Clang's lists: -fsanitize-ignorelist, which exempts functions and globals from checks, and
// -fsanitize-coverage-allowlist and -fsanitize-coverage-ignorelist.
#ifndef RETTOKEN_PLUGIN_BASE_IGNORELIST_H
#define RETTOKEN_PLUGIN_BASE_IGNORELIST_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

enum class ClangList { ignore, coverage_allow, coverage_ignore };

// Takes in the lines of a file, or reports why it cannot. An ignore list then acts by itself.
bool add_clang_list(ClangList list, const char *path, const std::vector<std::string> &lines);
bool clang_lists_permit_coverage(tree function_decl);
std::string clang_lists_as_text();

} // namespace rettoken

#endif
