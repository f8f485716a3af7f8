// What the plugin's arguments ask for. They are read before any pass runs.
#ifndef RETTOKEN_PLUGIN_BASE_SETTINGS_H
#define RETTOKEN_PLUGIN_BASE_SETTINGS_H

#include "gcc-plugin/base/gcc.h"
#include "modes.h"

namespace rettoken {

// `strict` also checks what a legal idiom can trip.
enum class Bounds { on, off, strict };

struct Settings {
  // A row of modes.def. Passes ask for its properties, and never for a mode by name.
  const mode_row *mode = mode_row_of(MODE_TOKEN);
  bool coverage = true, compares = true;
  Bounds bounds = Bounds::on;
};
inline Settings settings;

// Whether the unit poisons memory itself, through the sanitizer interface or rettoken.h. It is
// known before any function gets its checks.
inline bool unit_poisons_by_hand;

} // namespace rettoken

#endif
