#include "util/mode_names.h"

#include "util/util.h"

#include <string.h>

enum mode mode_named(const char *name) {
  enum mode mode = 0;
  while (mode < MODE_COUNT && strcmp(mode_row_of(mode)->name, name) != 0) mode++;
  return mode;
}

const char *mode_names(bool only_variants) {
  const char *list = NULL, *last = NULL;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
    if (only_variants && !mode_row_of(mode)->variant) continue;
    list = list ? format("%s, %s", list, last) : last;
    last = mode_row_of(mode)->name;
  }
  return list ? format("%s or %s", list, last) : last;
}
