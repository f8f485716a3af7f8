// The marks that GCC puts where a variable's scope begins and ends.
#ifndef RETTOKEN_PLUGIN_SCOPES_H
#define RETTOKEN_PLUGIN_SCOPES_H

#include "flow.h"

namespace rettoken {

// The variable that `statement` marks, or null if it is no mark.
tree marked_variable(gimple *statement);
bool ends_scope(gimple *statement);

// The variables whose scope may have ended, at a point that moves through a block.
class EndedScopes {
public:
  explicit EndedScopes(function *fn);
  void enter(basic_block block) { flow_.at_start(block, ended_); }
  void pass(gimple *statement);
  bool may_include(tree object) const;

private:
  ForwardFlow flow_;
  mutable auto_bitmap ended_;
};

// Removes the ends of scope after which the function checks nothing and calls nothing.
void remove_unobserved_scope_ends(function *fn);
void remove_scope_marks(function *fn);

// GCC gives a variable that it moved to a register a dead value at the end of its scope. This
// replaces those, and with `report` makes each use of one an error.
void lower_dead_values(function *fn, bool report);

} // namespace rettoken

#endif
