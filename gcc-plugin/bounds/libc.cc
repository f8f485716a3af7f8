#include "gcc-plugin/bounds/libc.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

Buffer reads(int pointer, int count, Extent extent = Extent::count, int unit_size = no_argument) {
  return {pointer, count, extent, false, unit_size};
}
Buffer writes(int pointer, int count, Extent extent = Extent::count, int unit_size = no_argument) {
  return {pointer, count, extent, true, unit_size};
}
Buffer reads_text(int pointer, int count = no_argument) {
  return reads(pointer, count, Extent::string);
}
Buffer writes_text(int pointer, int count = no_argument) {
  return writes(pointer, count, Extent::string);
}

Buffer peeks(int pointer, int count = no_argument) { return reads(pointer, count, Extent::first); }

using Table = std::map<std::string, std::vector<Buffer>>;

Table make_table() {
  Table table;
  auto add = [&](std::initializer_list<const char *> names, const std::vector<Buffer> &buffers) {
    for (const char *name : names) table[name] = buffers;
  };
  add({"memcpy", "memmove", "mempcpy", "wmemcpy", "wmemmove", "wmempcpy"},
      {writes(0, 2), reads(1, 2)});
  add({"bcopy"}, {writes(1, 2), reads(0, 2)});
  add({"memset", "wmemset"}, {writes(0, 2)});
  add({"bzero", "explicit_bzero"}, {writes(0, 1)});
  add({"memcmp", "bcmp", "wmemcmp"}, {reads(0, 2), reads(1, 2)});
  add({"strcpy", "stpcpy", "strcat", "wcscpy", "wcpcpy", "wcscat"},
      {writes_text(0), reads_text(1)});
  add({"strncpy", "stpncpy", "wcsncpy"}, {writes(0, 2), reads_text(1, 2)});
  add({"strncat", "wcsncat"}, {writes_text(0), reads_text(1, 2)});
  add({"strlcpy", "strlcat"}, {writes_text(0, 2), reads_text(1)});
  add({"strlen", "wcslen", "strdup", "wcsdup", "strrchr", "puts", "fputs"}, {reads_text(0)});
  add({"strnlen", "wcsnlen", "strndup"}, {reads_text(0, 1)});
  add({"strcmp", "strcasecmp", "wcscmp"}, {peeks(0), peeks(1)});
  add({"strncmp", "strncasecmp", "wcsncmp"}, {peeks(0, 2), peeks(1, 2)});
  add({"strchr", "atoi", "atol", "strtol", "strtoul", "strtod"}, {peeks(0)});
  add({"memchr"}, {peeks(0, 2)});
  add({"sprintf", "vsprintf"}, {writes_text(0)});
  add({"snprintf", "vsnprintf", "swprintf", "fgets", "fgets_unlocked"}, {writes_text(0, 1)});
  add({"read", "pread", "pread64", "recv", "recvfrom"}, {writes(1, 2, Extent::result)});
  add({"write", "pwrite", "pwrite64", "send", "sendto"}, {reads(1, 2, Extent::result)});
  add({"fread", "fread_unlocked"}, {writes(0, 2, Extent::result, 1)});
  add({"fwrite", "fwrite_unlocked"}, {reads(0, 2, Extent::result, 1)});
  return table;
}

// The fortified forms of the stream functions have their arguments in other places, and keep their
// own names.
std::string plain_name(std::string name) {
  const std::string builtin = "__builtin_", fortified = "_chk";
  if (startswith(name.c_str(), builtin.c_str())) name.erase(0, builtin.size());
  size_t end = name.rfind(fortified);
  if (!startswith(name.c_str(), "__") || name[2] == 'f' || end != name.size() - fortified.size())
    return name;
  return name.substr(2, end - 2);
}

// A program may have a function of its own under one of these names.
bool arguments_fit(gimple *call, const Buffer &buffer) {
  auto type_of = [&](int index) {
    return static_cast<unsigned>(index) < gimple_call_num_args(call)
               ? TREE_TYPE(gimple_call_arg(call, index))
               : void_type_node;
  };
  return POINTER_TYPE_P(type_of(buffer.pointer)) &&
         (buffer.count == no_argument || INTEGRAL_TYPE_P(type_of(buffer.count))) &&
         (buffer.unit_size == no_argument || INTEGRAL_TYPE_P(type_of(buffer.unit_size)));
}

} // namespace

LibcCall libc_call_of(gimple *statement) {
  static const Table table = make_table();
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || !DECL_NAME(callee) || !DECL_EXTERNAL(callee)) return {};
  auto row = table.find(plain_name(IDENTIFIER_POINTER(DECL_NAME(callee))));
  if (row == table.end() || startswith(symbol_of(callee), "_Z")) return {};
  for (const Buffer &buffer : row->second)
    if (!arguments_fit(statement, buffer)) return {};
  const char *name = row->first.c_str();
  return {name, row->second,
          startswith(name, "wc") || startswith(name, "wmem") || startswith(name, "sw")};
}

} // namespace rettoken
