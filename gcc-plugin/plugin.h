// The parts of the driver that plugin.cc calls.
#ifndef RETTOKEN_PLUGIN_PLUGIN_H
#define RETTOKEN_PLUGIN_PLUGIN_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// arguments.cc. The readers return false after reporting an error.
const char *arguments_help();
bool read_arguments(const plugin_name_args *plugin);
// Reads the allow and deny lists that AFL++'s variables name, so that a build which was set up for
// its compilers keeps them.
bool read_afl_lists();

// Before preprocessing: macros.cc and ccache.cc.
void define_macros();
void show_settings_to_ccache();

// For each function, just before it is written out: line_markers.cc.
void drop_unsafe_line_markers();

// unit.cc: before the unit's functions are instrumented, and after all else.
void note_external_functions();
void finish_unit();

} // namespace rettoken

#endif
