// Which arrays inside an object have bounds that a correct program keeps to.
#ifndef RETTOKEN_PLUGIN_BOUNDS_ARRAYS_H
#define RETTOKEN_PLUGIN_BOUNDS_ARRAYS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

struct MemberArray {
  std::string name; // for the report
  HOST_WIDE_INT size;
  HOST_WIDE_INT unit; // the size of an element; of a matrix, that of the innermost
  bool open_ended;    // it may run on past its size
  int origin;         // a RETTOKEN_BOUND value
};

// `reference` must be the member itself, as in p->member.
std::optional<MemberArray> member_array(tree reference);

// If the statement calls std::array's operator[]. Its unit is the whole element.
std::optional<MemberArray> indexed_std_array(gimple *statement);

// Whether `size` bytes from the start of a member end where a later one does, or the structure.
bool is_run_of_members(tree reference, HOST_WIDE_INT size);

} // namespace rettoken

#endif
