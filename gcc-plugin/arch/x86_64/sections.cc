#include "gcc-plugin/arch/x86_64/sections.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "line-tables.h"

namespace rettoken {
namespace {

std::string byte_directive(const std::string &bytes) {
  std::string text;
  for (char byte : bytes) text += format("\t.byte %d\n", static_cast<unsigned char>(byte));
  return text;
}

// Writes a name for the line tables, unless the unit has it already, and returns its label. The
// linker merges equal ones.
std::string write_line_name(const std::string &name) {
  static std::map<std::string, std::string> labels;
  auto [known, is_new] = labels.emplace(name, format(".Lrettoken_name%zu", labels.size()));
  if (is_new)
    write_assembly("\t.pushsection " LINE_NAMES_SECTION ",\"MS\",@progbits,1\n" + known->second +
                   ":" + string_directive(name.c_str()) + "\t.popsection\n");
  return known->second;
}

std::string node_directives(const LineNode &node) {
  std::string text =
      format("\t.uleb128 %zu,%zu,", node.counter ? *node.counter + 1 : 0, node.dominator);
  text += node.callee ? format("1\n\t.quad %#lx\n\t.uleb128 ", node.callee) : "0,";
  text += std::to_string(node.successors.size());
  for (auto [index, by_throw] : node.successors) text += "," + std::to_string(2 * index + by_throw);
  text += "," + std::to_string(node.lines.size());
  for (auto [scope, line] : node.lines)
    text += "," + std::to_string(scope) + "," + std::to_string(line);
  return text + "\n";
}

} // namespace

// The runtime maps the fuzzer's map over rettoken_edges, so that section needs whole pages to
// itself. An empty page-aligned piece opens it, and the page-aligned section rettoken_after_edges
// follows it, unless the linker puts the counters last.
void write_counters(function *fn, unsigned function_number, size_t count) {
  std::string text;
  if (function_number == 0)
    text = "\t.pushsection rettoken_edges,\"awGR\",@nobits,rettoken_edges_frame,comdat\n"
           "\t.balign 4096\n\t.popsection\n"
           "\t.pushsection rettoken_after_edges,\"awGR\",@nobits,rettoken_edges_frame,comdat\n"
           "\t.balign 4096\n\t.zero 1\n\t.popsection\n";
  write_assembly(text + section_for(fn, "rettoken_edges", "aw") + counters_label(function_number) +
                 format(":\n\t.zero %zu\n\t.popsection\n", count));
}

std::string counters_label(unsigned function_number) {
  return format(".Lrettoken_edges%u", function_number);
}

// Each table has a section of its own, linked to the function's code by the flag "o", so that GNU
// ld and lld collect both as garbage or neither. It must not refer to that code: gold and mold keep
// the table in any case, and then the one fails and the other keeps the code too.
void write_line_table(function *fn, const LineTable &table, unsigned function_number,
                      size_t count) {
  std::string end = format(".Lrettoken_lines%u", function_number);
  tree group = DECL_COMDAT_GROUP(fn->decl);
  std::string text = format("\t.pushsection " LINE_TABLES_SECTION ",\"o%s\",@progbits,.LFB%d",
                            group ? "G" : "", fn->funcdef_no);
  if (group) text += format(",%s,comdat", targetm.strip_name_encoding(IDENTIFIER_POINTER(group)));
  text += format("\n\t.long %s - . - 4\n\t.quad %s,%#lx\n\t.uleb128 %zu,%zu,%zu\n", end.c_str(),
                 counters_label(function_number).c_str(), table.id, count, table.scopes.size(),
                 table.nodes.size());
  for (const LineScope &scope : table.scopes) {
    for (const std::string *name : {&scope.function, &scope.home, &scope.file})
      text += "\t.long " + write_line_name(*name) + "\n";
    text += format("\t.uleb128 %d\n", scope.home_line);
  }
  for (const LineNode &node : table.nodes) text += node_directives(node);
  write_assembly(text + end + ":\n\t.popsection\n");
}

std::string write_constant_text(const std::string &text) {
  static unsigned texts;
  std::string label = format(".Lrettoken_text%u", texts++);
  write_assembly("\t.pushsection .rodata\n" + label + ":\n" + byte_directive(text) +
                 "\t.popsection\n");
  return label;
}

void write_dictionary(const std::set<std::string> &entries) {
  std::string text;
  for (const std::string &entry : entries)
    text += byte_directive(static_cast<char>(entry.size()) + entry);
  if (!text.empty())
    write_assembly("\t.pushsection rettoken_words,\"aR\",@progbits\n" + text + "\t.popsection\n");
}

void write_code_hash(uint64_t hash) {
  write_assembly(format("\t.pushsection " RETTOKEN_CODE_HASH_SECTION ",\"aR\",@progbits\n"
                        "\t.quad %#lx\n\t.popsection\n",
                        hash));
}

void write_check_count(function *fn, size_t count) {
  write_assembly(section_for(fn, "rettoken_checks", "") +
                 format("\t.zero %zu\n\t.popsection\n", count));
}

void write_function_mark(function *fn) {
  switch_to_section(function_section(fn->decl));
  // .LFB is the label at which the function's unwind entry starts.
  write_assembly(
      format("\t.long %d\n\t.long .LFB%d - . + 4\n", RETTOKEN_FUNCTION_MARK, fn->funcdef_no));
}

void write_common_symbol(const char *symbol, HOST_WIDE_INT size) {
  static unsigned commons;
  unsigned number = commons++;
  write_assembly(format("\t.pushsection rettoken_commons,\"awR\",@progbits\n\t.balign 8\n"
                        "\t.quad \"%s\", %ld, \"%s\"@SIZE, .Lrettoken_common%u\n"
                        "\t.section .rodata\n.Lrettoken_common%u:\n%s\t.popsection\n",
                        symbol, size, symbol, number, number, string_directive(symbol).c_str()));
}

std::string write_bound(unsigned flags, HOST_WIDE_INT unit, HOST_WIDE_INT access_size,
                        const std::string &name) {
  static std::map<std::string, std::string> labels;
  std::string text =
      format("\t.long %u, %ld, %ld\n", flags, unit, std::min<HOST_WIDE_INT>(access_size, INT_MAX)) +
      string_directive(name.c_str());
  auto [known, is_new] = labels.emplace(text, format(".Lrettoken_bound%zu", labels.size()));
  if (is_new)
    write_assembly("\t.pushsection .rodata\n\t.balign 4\n" + known->second + ":\n" + text +
                   "\t.popsection\n");
  return known->second;
}

std::string write_frame(const char *function_name, HOST_WIDE_INT size,
                        const std::vector<FrameVariable> &variables) {
  static unsigned frames;
  std::string label = format(".Lrettoken_frame%u", frames++), rows, names;
  size_t next_name = sizeof(rettoken_frame) + variables.size() * sizeof(rettoken_variable);
  auto add_name = [&](const char *name) {
    names += string_directive(name);
    size_t offset = next_name;
    next_name += strlen(name) + 1;
    return offset;
  };
  rows = format("\t.long %ld, %zu, %zu\n", size, variables.size(), add_name(function_name));
  for (const FrameVariable &variable : variables)
    rows += format("\t.long %ld, %ld, %d, %d, %zu\n", variable.offset, variable.size, variable.line,
                   variable.scoped, add_name(variable.name));
  write_assembly("\t.pushsection .rodata\n\t.balign 4\n" + label + ":\n" + rows + names +
                 "\t.popsection\n");
  return label;
}

} // namespace rettoken
