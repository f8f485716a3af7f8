#include "base/mode.h"

#include "base/process.h"
#include "modes.h"

const char *mode_name(void) { return mode_row_of(mode_of(traits.unit_flags))->name; }
