#include "gcc-plugin/lines/code_lines.h"

namespace rettoken {
namespace {

// A file that is included twice has two copies of its name.
std::map<std::string, std::set<int>, std::less<>> code_lines;

// For each function, once it is a flat list of statements in which jumps still have their lines.
void note_code_lines(function *fn) {
  for (gimple_stmt_iterator at = gsi_start(fn->gimple_body); !gsi_end_p(at); gsi_next(&at)) {
    gimple *statement = gsi_stmt(at);
    if (is_gimple_debug(statement) || is_bookkeeping(statement)) continue;
    expanded_location place = expand_location(gimple_location(statement));
    if (place.file && !place.sysp) code_lines[place.file].insert(place.line);
  }
}

void before_pass(void *pass, void *) {
  const char *name = static_cast<opt_pass *>(pass)->name;
  if (cfun && name && strcmp(name, "cfg") == 0) note_code_lines(cfun);
}

} // namespace

void watch_for_code_lines(const char *plugin) {
  register_callback(plugin, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}

bool is_bookkeeping(gimple *statement) {
  if (is_gimple_debug(statement)) return !gimple_debug_nonbind_marker_p(statement);
  return gimple_clobber_p(statement) || gimple_code(statement) == GIMPLE_PREDICT ||
         gimple_code(statement) == GIMPLE_RESX || gimple_code(statement) == GIMPLE_NOP ||
         gimple_call_internal_p(statement, IFN_ASAN_MARK) ||
         gimple_call_internal_p(statement, IFN_ASAN_POISON);
}

bool line_has_code(const expanded_location &place) {
  auto lines = code_lines.find(place.file);
  return lines != code_lines.end() && lines->second.count(place.line) != 0;
}

} // namespace rettoken
