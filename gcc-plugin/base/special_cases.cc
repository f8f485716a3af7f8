#include "gcc-plugin/base/special_cases.h"

#include <fnmatch.h>

namespace rettoken {
namespace {

// Turns a{b,c} into ab and ac. False if a bracket or a brace is left open.
bool expand_braces(const std::string &glob, std::vector<std::string> *globs) {
  for (size_t at = 0; at < glob.size(); at++) {
    if (glob[at] == '\\') {
      at++;
    } else if (glob[at] == '[') {
      at = glob.find(']', at + 2);
      if (at == std::string::npos) return false;
    } else if (glob[at] == '{') {
      size_t close = glob.find('}', at);
      if (close == std::string::npos) return false;
      for (size_t start = at + 1, end; start <= close; start = end + 1) {
        end = std::min(glob.find(',', start), close);
        std::string choice = glob.substr(start, end - start);
        if (!expand_braces(glob.substr(0, at) + choice + glob.substr(close + 1), globs))
          return false;
      }
      return true;
    }
  }
  globs->push_back(glob);
  return true;
}

std::string without_outer_spaces(std::string text) {
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

bool is_known_kind(const std::string &kind) {
  return kind == "fun" || kind == "src" || kind == "mainfile" || kind == "global" || kind == "type";
}

} // namespace

Pattern::Pattern(const std::string &source) {
  if (source.empty()) return;
  if (!expand_braces(source, &globs_)) globs_.clear();
  // Compiling an expression is slow, and a plain name means the same either way.
  if (source.find_first_of(".|()+?^${") == std::string::npos) return;
  std::string expression = "^(";
  for (char letter : source) expression += letter == '*' ? ".*" : std::string(1, letter);
  auto compiled = std::make_shared<regex_t>();
  if (regcomp(compiled.get(), (expression + ")$").c_str(), REG_EXTENDED | REG_NOSUB) == 0)
    expression_ = compiled;
}

bool Pattern::matches(const std::string &name) const {
  for (const std::string &glob : globs_)
    if (fnmatch(glob.c_str(), name.c_str(), 0) == 0) return true;
  return expression_ && regexec(expression_.get(), name.c_str(), 0, nullptr, 0) == 0;
}

bool SpecialCases::add(const char *path, const std::vector<std::string> &lines) {
  Pattern section("*");
  int number = 0;
  text_ += "[*]\n";
  for (const std::string &line : lines) {
    number++;
    if (line.empty() || line[0] == '#') continue;
    text_ += line + "\n";
    if (line[0] == '[' && line.back() == ']') {
      section = Pattern(without_outer_spaces(line.substr(1, line.size() - 2)));
      if (section.is_valid()) continue;
      error("rettoken: %s:%d: write a section such as %<[address]%>", path, number);
      return false;
    }
    size_t colon = std::min(line.find(':'), line.size());
    size_t equals = std::min(line.find('=', colon), line.size());
    std::string kind = without_outer_spaces(line.substr(0, colon));
    Pattern pattern(
        colon < equals ? without_outer_spaces(line.substr(colon + 1, equals - colon - 1)) : "");
    if (!pattern.is_valid()) {
      error("rettoken: %s:%d: write %<fun:NAME%>, %<src:FILE%> or %<global:NAME%>, and close every "
            "bracket",
            path, number);
      return false;
    }
    if (!is_known_kind(kind))
      inform(UNKNOWN_LOCATION,
             "rettoken: %s:%d: %qs has no effect; use fun, src, mainfile, global or type", path,
             number, kind.c_str());
    // The other categories, such as init, are about checks that rettoken does not make.
    std::string category = without_outer_spaces(line.substr(std::min(equals + 1, line.size())));
    if (category.empty() || category == "sanitize")
      entries_.push_back({section, kind, pattern, category.empty()});
  }
  return true;
}

bool SpecialCases::lists(const char *section, const std::vector<Name> &names) const {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry)
    for (const auto &[kind, name] : names)
      if (entry->kind == kind && entry->section.matches(section) && entry->pattern.matches(name))
        return entry->lists;
  return false;
}

} // namespace rettoken
