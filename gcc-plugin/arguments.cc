// Reads the plugin's arguments, -fplugin-arg-rettoken-KEY=VALUE, into `settings`.
#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/plugin.h"

namespace rettoken {
namespace {

std::string mode_names(const char *separator, const char *last_separator) {
  std::string text;
  for (int i = 0; i < MODE_COUNT; i++) {
    if (i > 0) text += i + 1 < MODE_COUNT ? separator : last_separator;
    text += mode_row_of(static_cast<mode>(i))->name;
  }
  return text;
}

bool read_argument(const std::string &key, const std::string &value) {
  for (int i = 0; key == "mode" && i < MODE_COUNT; i++) {
    const mode_row *row = mode_row_of(static_cast<mode>(i));
    if (value != row->name) continue;
    settings.mode = row;
    return true;
  }
  if (key == "coverage" && (value == "edge" || value == "none")) {
    settings.coverage = value == "edge";
    return true;
  }
  if (key == "compares" && (value == "on" || value == "off")) {
    settings.compares = value == "on";
    return true;
  }
  if (key == "bounds" && (value == "on" || value == "off" || value == "strict")) {
    settings.bounds = value == "on" ? Bounds::on : value == "off" ? Bounds::off : Bounds::strict;
    return true;
  }
  if (key == "allowlist" || key == "denylist") return read_list(value.c_str(), key == "allowlist");
  if (key == "mode")
    error("rettoken: bad value %qs for mode; use %s", value.c_str(),
          mode_names(", ", " or ").c_str());
  else if (key == "coverage")
    error("rettoken: bad value %qs for coverage; use edge or none", value.c_str());
  else if (key == "compares")
    error("rettoken: bad value %qs for compares; use on or off", value.c_str());
  else if (key == "bounds")
    error("rettoken: bad value %qs for bounds; use on, off or strict", value.c_str());
  else
    error("rettoken: unknown argument %qs; the arguments are mode, coverage, compares, bounds, "
          "allowlist and denylist",
          key.c_str());
  return false;
}

} // namespace

const char *arguments_help() {
  static const std::string help =
      "mode=" + mode_names("|", "|") +
      ", coverage=edge|none, compares=on|off, bounds=on|off|strict, allowlist=FILE, denylist=FILE";
  return help.c_str();
}

bool read_arguments(const plugin_name_args *plugin) {
  for (int i = 0; i < plugin->argc; i++)
    if (!read_argument(plugin->argv[i].key, plugin->argv[i].value ? plugin->argv[i].value : ""))
      return false;
  return true;
}

bool read_afl_lists() {
  for (const char *compiler : {"GCC", "LLVM"}) {
    for (bool allows : {true, false}) {
      const char *path =
          getenv(format("AFL_%s_%sLIST", compiler, allows ? "ALLOW" : "DENY").c_str());
      if (path && *path && !read_list(path, allows)) return false;
    }
  }
  return true;
}

} // namespace rettoken
