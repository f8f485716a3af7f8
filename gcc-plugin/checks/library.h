// The objects that a call hands to libstdc++'s compiled code, which has no checks of its own.
#ifndef RETTOKEN_PLUGIN_CHECKS_LIBRARY_H
#define RETTOKEN_PLUGIN_CHECKS_LIBRARY_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

struct PassedObject {
  tree pointer;
  HOST_WIDE_INT size; // of its start, which any object of its type has
  bool write;
  // The target of an extraction. A failed one leaves it alone, so `while (in >> items[n]) n++` may
  // name the place just past an array.
  bool may_go_unused;
};

std::vector<PassedObject> objects_passed_to_library(gimple *statement);

} // namespace rettoken

#endif
