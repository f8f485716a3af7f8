// Says which source lines a statement of optimised code stands for.
#ifndef RETTOKEN_PLUGIN_LINES_SOURCE_H
#define RETTOKEN_PLUGIN_LINES_SOURCE_H

#include "gcc-plugin/arch/x86_64/sections.h"

namespace rettoken {

// A source file's absolute path, after -fdebug-prefix-map.
std::string path_of(const char *file);

// A line of one inlined copy of a function: the block of that copy, the file and the number.
using Place = std::tuple<tree, const char *, int>;

class SourceLines {
public:
  // The scopes that the lines refer to are added to `scopes`.
  SourceLines(function *fn, std::vector<LineScope> *scopes);

  // These add the lines that have been reached at the start of a block, at a statement, and at the
  // end of a block.
  void add_start(basic_block block, std::vector<SourceLine> *lines);
  void add_statement(gimple *statement, std::vector<SourceLine> *lines);
  void add_end(basic_block block, std::vector<SourceLine> *lines);

private:
  struct Case {
    location_t where;
    tree block;
  };

  void note_cases(gswitch *choice);
  void add_unless_marked(location_t where, std::vector<SourceLine> *lines);
  void add_inlined(location_t where, tree block, std::vector<SourceLine> *lines);
  void add_line(location_t where, tree decl, std::vector<SourceLine> *lines);

  function *fn_;
  std::vector<LineScope> *scopes_;
  std::map<std::pair<tree, const char *>, size_t> scope_index_; // by function and file
  std::map<basic_block, Case> cases_;
  std::set<Place> marked_; // those with a statement marker
};

} // namespace rettoken

#endif
