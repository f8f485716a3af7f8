// Writes the data that an object holds for the runtime and the loader. rettoken-abi.h has the
// formats.
#ifndef RETTOKEN_PLUGIN_ARCH_SECTIONS_H
#define RETTOKEN_PLUGIN_ARCH_SECTIONS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// The `count` bytes of the coverage map that belong to the unit's nth function, and their label.
void write_counters(function *fn, unsigned function_number, size_t count);
std::string counters_label(unsigned function_number);

// A function's line table, part by part. line-tables.h says what each means.
struct LineScope {
  std::string function, home, file;
  int home_line;
};
using SourceLine = std::pair<size_t, int>; // the index of a scope, and a line
struct LineNode {
  struct Successor {
    size_t index;
    bool by_throw;
  };
  std::optional<size_t> counter;
  size_t dominator = 0;
  uint64_t callee = 0;
  std::vector<Successor> successors;
  std::vector<SourceLine> lines;
};
struct LineTable {
  uint64_t id = 0;
  std::vector<LineScope> scopes;
  std::vector<LineNode> nodes;
};
// The last two arguments are those of write_counters.
void write_line_table(function *fn, const LineTable &table, unsigned function_number, size_t count);

// Puts bytes in read-only data, and returns their label.
std::string write_constant_text(const std::string &text);
void write_dictionary(const std::set<std::string> &entries);
void write_code_hash(uint64_t hash);

// Adds a byte for each check to a section that is not loaded. `rettoken doctor` reads its size.
void write_check_count(function *fn, size_t count);

// Writes RETTOKEN_FUNCTION_MARK for the function that GCC is about to write out.
void write_function_mark(function *fn);

// A rettoken_common, for a common symbol that had `size` bytes before it grew.
void write_common_symbol(const char *symbol, HOST_WIDE_INT size);

// A rettoken_variable, with the name itself in the place of its offset.
struct FrameVariable {
  HOST_WIDE_INT offset, size;
  int line;
  bool scoped;
  const char *name;
};
// Writes a rettoken_frame with its variables and names, and returns its label.
std::string write_frame(const char *function_name, HOST_WIDE_INT size,
                        const std::vector<FrameVariable> &variables);

// Writes a rettoken_bound, unless the unit has an equal one, and returns its label.
std::string write_bound(unsigned flags, HOST_WIDE_INT unit, HOST_WIDE_INT access_size,
                        const std::string &name);

} // namespace rettoken

#endif
