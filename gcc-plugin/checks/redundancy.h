// Finds a function's accesses, and keeps those whose check could tell something new.
#ifndef RETTOKEN_PLUGIN_CHECKS_REDUNDANCY_H
#define RETTOKEN_PLUGIN_CHECKS_REDUNDANCY_H

#include "gcc-plugin/checks/accesses.h"

namespace rettoken {

// May add loop preheaders to the function.
std::vector<Access> accesses_to_check(function *fn);

} // namespace rettoken

#endif
