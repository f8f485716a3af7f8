// What the plugin's arguments ask for. They are read before any pass runs.
#ifndef RETTOKEN_PLUGIN_BASE_SETTINGS_H
#define RETTOKEN_PLUGIN_BASE_SETTINGS_H

#include "gcc-plugin/base/gcc.h"
#include "modes.h"

namespace rettoken {

struct Settings {
  // A row of modes.def. Passes ask for its properties, and never for a mode by name.
  const mode_row *mode = mode_row_of(MODE_TOKEN);
  bool coverage = true, compares = true;
};
inline Settings settings;

} // namespace rettoken

#endif
