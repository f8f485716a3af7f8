// Use after scope. GCC puts a scope mark, a call of the internal function ASAN_MARK, where the
// scope of a variable begins and where it ends. The checks and the redzones both read these.
#ifndef RETTOKEN_PLUGIN_BASE_SCOPES_H
#define RETTOKEN_PLUGIN_BASE_SCOPES_H

#include "gcc-plugin/base/flow.h"

namespace rettoken {

// The variable that `statement` marks, or null if it is no mark.
tree marked_variable(gimple *statement);
bool ends_scope(gimple *statement);

// The variables whose scope may have ended before a statement. Call enter() at the start of a
// block, and then pass() after each of its statements.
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

// Removes the ends of scope after which the function checks nothing and calls nothing, since
// nothing could then notice the poison.
void remove_unobserved_scope_ends(function *fn);
void remove_scope_marks(function *fn);

// A variable that GCC has moved to a register has no memory to poison. At the end of its scope GCC
// assigns it a dead value, ASAN_POISON(), instead. This replaces those with 0, and with `report`
// makes each use of one an error.
void lower_dead_values(function *fn, bool report);

} // namespace rettoken

#endif
