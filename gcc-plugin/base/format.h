// printf into a string.
#ifndef RETTOKEN_PLUGIN_BASE_FORMAT_H
#define RETTOKEN_PLUGIN_BASE_FORMAT_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

std::string format(const char *pattern, ...) ATTRIBUTE_PRINTF_1;

} // namespace rettoken

#endif
