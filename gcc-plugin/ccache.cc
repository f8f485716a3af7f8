// Keeps ccache from returning an object that was compiled with other settings.
//
// ccache knows a compilation by its command line and its source. It sees neither the variables that
// the wrappers and the plugin read, nor the lists, nor a plugin that a wrapper adds. So when ccache
// runs the preprocessor, the plugin adds a line marker that names a hash of all of these.
//
// In its direct mode ccache would answer without running anything, and a changed variable would go
// unnoticed. It gives that mode up for a source whose line markers name a file that it cannot read,
// and the marker names no file.
#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/plugin.h"

#include <dlfcn.h>

// Only the C and C++ front ends have a preprocessor.
extern cpp_reader *parse_in __attribute__((weak));
extern void deps_add_dep(mkdeps *, const char *); // mkdeps.h is not among the plugin headers

namespace rettoken {
namespace {

// Identifies a build of the plugin or the compiler by its file's size and time, as ccache does.
std::string size_and_time(const char *path) {
  struct stat status = {};
  stat(path, &status);
  return format("%ld %ld.%ld\n", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Whatever affects the object, but may be missing from the command line that ccache sees.
std::string hidden_inputs(const char *plugin) {
  return format("%s %d %d %d\n", settings.mode->name, settings.coverage, settings.compares,
                static_cast<int>(settings.bounds)) +
         std::to_string(flag_sanitize) + " " + std::to_string(flag_sanitize_recover) + "\n" +
         size_and_time(plugin) + size_and_time("/proc/self/exe") + lists_as_text();
}

std::string hash_of(const std::string &text) {
  uint64_t hash = 0xcbf29ce484222325; // FNV-1a
  for (char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return format("%016lx", hash);
}

} // namespace

void show_settings_to_ccache() {
  // ccache sets this variable for every compiler that it starts.
  if (!&parse_in || !getenv("UNCACHED_ERR_FD") || cpp_get_options(parse_in)->preprocessed) return;
  Dl_info self;
  if (!dladdr(&settings, &self))
    fatal_error(UNKNOWN_LOCATION, "rettoken: cannot find its own file");
  if (flag_preprocess_only)
    cpp_change_file(
        parse_in, LC_RENAME,
        xstrdup(("/dev/null/rettoken-" + hash_of(hidden_inputs(self.dli_fname))).c_str()));
  // The depend mode runs no preprocessor, and reads the output of -MD instead. There ccache keeps
  // nothing for a source that depends on a device. A missing file would do too, but would stop
  // make.
  if (mkdeps *dependencies = cpp_get_deps(parse_in)) deps_add_dep(dependencies, "/dev/null");
}

} // namespace rettoken
