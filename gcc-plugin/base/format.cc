#include "gcc-plugin/base/format.h"

namespace rettoken {

std::string format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = nullptr;
  if (vasprintf(&text, pattern, arguments) < 0) xmalloc_failed(strlen(pattern));
  va_end(arguments);
  std::string result = text;
  free(text);
  return result;
}

} // namespace rettoken
