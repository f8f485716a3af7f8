#include "gcc-plugin/arch/x86_64/templates.h"

namespace rettoken {
namespace {

const char blanks[] = " \t\r";

// A line without its labels and its comment, in lower case.
std::string instruction_in(std::string line) {
  for (char &letter : line) letter = static_cast<char>(TOLOWER(letter));
  for (;;) {
    line.erase(0, line.find_first_not_of(" \t\r{"));
    size_t word_end = line.find_first_of(" \t:");
    if (word_end == std::string::npos || line[word_end] != ':') return line;
    line.erase(0, word_end + 1);
  }
}

// Whether what follows the instruction may not run, or not be assembled.
bool may_skip_the_rest(const char *instruction) {
  for (const char *start : {"j", "loop", "ret", "xbegin", ".if", ".macro", ".rept", ".irp",
                            ".pushsection", ".section", ".subsection"})
    if (startswith(instruction, start)) return true;
  return false;
}

// False for directives, for instructions that only take an address, and for those under a mask.
bool accesses_whole_operands(const char *instruction) {
  for (const char *start : {".", "lea", "nop", "clflush", "clwb", "cldemote", "invlpg", "bnd"})
    if (startswith(instruction, start)) return false;
  for (const char *part : {"prefetch", "mask", "gather", "scatter", "compress", "expand", "%{"})
    if (strstr(instruction, part)) return false;
  return true;
}

// Adds each %N that is an operand by itself. In 8+%1 or %H1, the instruction accesses other bytes.
void add_operands(const std::string &instruction, std::set<unsigned> *into) {
  for (size_t at = 1; (at = instruction.find('%', at)) != std::string::npos; at++) {
    size_t digits = at + 1;
    if (instruction[digits] && strchr("bwkqxtg", instruction[digits])) digits++;
    if (!ISDIGIT(instruction[digits]) || !strchr(" \t,{|", instruction[at - 1])) continue;
    char *rest;
    unsigned number = strtoul(&instruction[digits], &rest, 10);
    char before = instruction[instruction.find_last_not_of(blanks, at - 1)];
    char after = rest[strspn(rest, blanks)];
    if (!strchr("+-:", before) && (!after || strchr(",|}", after))) into->insert(number);
  }
}

} // namespace

std::set<unsigned> accessed_operands(const char *text) {
  std::set<unsigned> operands;
  if (strstr(text, ".Lrettoken")) return operands; // the plugin's own
  while (*text) {
    size_t length = strcspn(text, "\n;#");
    std::string instruction = instruction_in(std::string(text, length));
    if (may_skip_the_rest(instruction.c_str())) break;
    if (accesses_whole_operands(instruction.c_str())) add_operands(instruction, &operands);
    text += length;
    if (*text == '#') text += strcspn(text, "\n");
    if (*text) text++;
  }
  return operands;
}

} // namespace rettoken
