// Which memory a statement touches, leaving out what is provably in bounds.
#ifndef RETTOKEN_PLUGIN_CHECKS_ACCESSES_H
#define RETTOKEN_PLUGIN_CHECKS_ACCESSES_H

#include "gcc-plugin/base/scopes.h"

namespace rettoken {

// The bytes [low, high) from pointer + index.
struct Access {
  gimple *statement; // the check goes before it, or at the end of `block` if it is null
  basic_block block;
  location_t where;
  tree pointer;
  tree index; // a byte offset, or null
  HOST_WIDE_INT low, high;
  bool write;
  bool straddles;                 // it may lie in two words, so one probe is not enough
  bool should_be_aligned = false; // it straddles only if its pointer is not what its type says
  bool may_follow_scope = true;   // the variable that its pointer leads back to may be out of scope
  bool unknown_to_gcc = false;    // GCC's own checks, in mode shadow, leave it out
};

// An access of `size` bytes that the statement makes at `pointer`.
Access access_at(gimple *statement, tree pointer, HOST_WIDE_INT size, bool write);

void collect_accesses(gimple *statement, const EndedScopes &ended, std::vector<Access> *into);

// Whether the statement calls an atomic built-in on memory.
bool is_atomic(gimple *statement);

} // namespace rettoken

#endif
