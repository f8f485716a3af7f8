// The functions of libc that take a buffer, and how much of it they touch.
#ifndef RETTOKEN_PLUGIN_BOUNDS_LIBC_H
#define RETTOKEN_PLUGIN_BOUNDS_LIBC_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

enum class Extent {
  count,  // as many units as its count says
  result, // as many as it returns
  string, // up to a terminator, and at most the count if it has one
  first,  // it may stop at any place, so only the first character is sure
};

const int no_argument = -1;

struct Buffer {
  int pointer; // the number of its argument, like the next two
  int count = no_argument;
  Extent extent = Extent::count;
  bool write = false;
  int unit_size = no_argument; // without one, a unit is a character
};

struct LibcCall {
  std::string name; // without any _chk
  std::vector<Buffer> buffers;
  bool wide = false;
};

// It has no buffers unless the statement calls such a function.
LibcCall libc_call_of(gimple *statement);

} // namespace rettoken

#endif
