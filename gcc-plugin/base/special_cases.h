// Clang's "special case lists", the format of -fsanitize-ignorelist and of its lists for coverage:
//
//   [SANITIZERS]
//   KIND:PATTERN=CATEGORY
#ifndef RETTOKEN_PLUGIN_BASE_SPECIAL_CASES_H
#define RETTOKEN_PLUGIN_BASE_SPECIAL_CASES_H

#include "gcc-plugin/base/gcc.h"

#include <regex.h>

namespace rettoken {

// Up to version 17 Clang reads a pattern as a regular expression with * for .*, and from 18 on as a
// glob with {a,b}. A list does not say which it was written for, so a name may match either way.
class Pattern {
public:
  explicit Pattern(const std::string &source);
  bool is_valid() const { return expression_ || !globs_.empty(); }
  bool matches(const std::string &name) const;

private:
  std::vector<std::string> globs_;
  std::shared_ptr<regex_t> expression_;
};

class SpecialCases {
public:
  // Adds the lines of one file, or reports the first bad one.
  bool add(const char *path, const std::vector<std::string> &lines);
  bool was_given() const { return !text_.empty(); }
  const std::string &text() const { return text_; }

  // What is asked about, such as {"fun", "main"}.
  using Name = std::pair<std::string, std::string>;
  // Whether the last entry that applies to the section and matches one of the names lists it. One
  // of the category `sanitize` takes it off the list again.
  bool lists(const char *section, const std::vector<Name> &names) const;

private:
  struct Entry {
    Pattern section;
    std::string kind;
    Pattern pattern;
    bool lists;
  };
  std::vector<Entry> entries_;
  std::string text_;
};

} // namespace rettoken

#endif
