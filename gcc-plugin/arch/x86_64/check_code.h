// The asm statements that check accesses, and what can be read back from them.
#ifndef RETTOKEN_PLUGIN_ARCH_CHECK_CODE_H
#define RETTOKEN_PLUGIN_ARCH_CHECK_CODE_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Probes: the inline check of rettoken-abi.h for the memory reference `byte`. `description` is the
// ABI's `access`.

// This one works out where the top byte of the word is, and leaves that address in mark_of(it).
gasm *token_check(tree byte, long description, location_t where);
// This one is told: the top byte is at `mark` + `displacement`.
gasm *token_check_near(tree byte, tree mark, HOST_WIDE_INT displacement, long description,
                       location_t where);
// This one reads no memory. It leaves `byte` to the runtime if `pointer` is no multiple of `size`.
gasm *alignment_check(tree byte, tree pointer, HOST_WIDE_INT size, long description,
                      location_t where);

// The `byte` of a probe; null for any other statement.
tree probed_byte(gimple *statement);
// Null if the probe leaves no address.
tree mark_of(gasm *probe);

// The fields of a rettoken_bound, and the name after it.
struct Bound {
  unsigned flags;
  HOST_WIDE_INT unit, access_size;
  std::string name;
};
// A comparison that fails unless `index` is below `limit`.
struct Comparison {
  tree index, limit;
  int shift = 0; // index << shift counts the bound's units
};
// The comparison of rettoken-abi.h. `room` is the size of the object, and `byte` the first that is
// accessed.
gasm *bound_check(const Bound &bound, tree byte, const Comparison &comparison, tree room,
                  location_t where);
// The index and the limit of such a statement; nothing for any other.
std::optional<Comparison> comparison_of(gimple *statement);

// Whether the function that is being compiled can ask __rettoken_clean.
bool can_ask_if_clean();
// Asks it about the memory reference `first` and the `more` bytes after it. Returns the answer.
tree ask_if_clean(tree first, tree more, location_t where, gimple_seq *steps);

// Returns a copy of an integer, of which the optimisers know nothing. It takes no instruction.
tree hidden_copy(tree value, gimple_seq *steps);

} // namespace rettoken

#endif
