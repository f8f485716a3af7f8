// The plugin's settings, and the steps that plugin.cc puts into GCC's pipeline.
#ifndef RETTOKEN_PLUGIN_PLUGIN_H
#define RETTOKEN_PLUGIN_PLUGIN_H

#include "gcc.h"

namespace rettoken {

enum class Mode { token, lite, shadow, tree, none };

struct Settings {
  Mode mode = Mode::token;
  bool uninit = false; // on top of Mode::token
  bool coverage = true, compares = true;
};
extern Settings settings;

// Reads an allow or deny list, or reports why it cannot.
bool read_list(const char *path, bool allows);
// The patterns of all the lists, without their comments and spacing.
std::string lists_as_text();

// For each function, early: where GCC's own ASan pass stands.
void add_coverage(function *fn);
void add_to_shape(function *fn);
void add_checks(function *fn);
void redirect_asan_calls(function *fn);

// For each function, just before it is expanded.
void count_checks(function *fn);
void keep_callers_visible(function *fn);
void protect_stack(function *fn);

// For each function, just before it is written out.
void drop_unsafe_remarks();

// For the unit.
void define_macros();
void show_settings_to_ccache();
void expose_static_aggregates();
void grow_common_symbols();
void note_external_functions();
void write_common_symbols();
void write_words();
void write_shape();
void write_module();

} // namespace rettoken

#endif
