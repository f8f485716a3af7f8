#include "base/mode.h"

#include "base/process.h"
#include "rettoken-abi.h"

const char *mode_name(void) {
  if (process.fills) return "uninit";
#define MODE(name, flag)                                                                           \
  if (traits.unit_flags & (flag)) return #name;
  RETTOKEN_MODES(MODE)
  return "none";
}
