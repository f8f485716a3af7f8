// The allow and deny lists. Both say which functions get coverage, and the deny list also exempts
// them from checks of bounds.
#ifndef RETTOKEN_PLUGIN_BASE_LISTS_H
#define RETTOKEN_PLUGIN_BASE_LISTS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Reads an allow or deny list, or reports why it cannot. In place of a path it also takes one of
// Clang's flags for a list, such as -fsanitize-ignorelist=FILE, which is how the wrappers pass
// them.
bool read_list(const char *path, bool allows);
// Whether the allow and deny lists let the function have coverage.
bool lists_permit(function *fn);
bool lists_deny(tree function_decl);
// The patterns of all the lists, without their comments and spacing.
std::string lists_as_text();

} // namespace rettoken

#endif
