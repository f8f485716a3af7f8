// The asm statements that the passes put into functions. Those for stack frames are in
// frame_code.h, and those that check accesses in check_code.h.
#ifndef RETTOKEN_PLUGIN_ARCH_INSTRUCTIONS_H
#define RETTOKEN_PLUGIN_ARCH_INSTRUCTIONS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// A byte of the coverage map: the one at `offset` among the counters of the unit's nth function.
struct Counter {
  unsigned function_number;
  size_t offset;
};

// Adds 1 to the counter, unless it has reached RETTOKEN_COUNTER_LIMIT.
gasm *count_edge(Counter counter, bool in_tight_loop, location_t where);
// Whether count_edge has made the statement.
bool counts_edge(gimple *statement);
// Does what running the statement `count` would do, 1 + `more` times. `more` is below 2^31.
gasm *count_edge_often(gasm *count, tree more);
// Sets the counter n places after `first`, where n is the number of low bytes of `difference` that
// are 0. `difference` is a 64-bit value other than 0.
gasm *record_equal_bytes(tree difference, Counter first, location_t where);
// The same, where n is the number of leading bytes at `address` that agree with `text`, and at most
// its length less 1. It reads nothing beyond the first byte that differs.
gasm *record_equal_text(tree address, std::string text, bool any_case, Counter first,
                        location_t where);
// The same, where n is 0, 1 or 2 as `size` is less than, equal to or greater than `other_size`. But
// if they differ and the int `order` is 0, n is size_orders plus the least of them and `most`.
const unsigned size_orders = 3;
gasm *record_prefix(tree order, tree size, tree other_size, unsigned most, Counter first,
                    location_t where);

// The probes of mode uninit. Each calls __rettoken_suspect if its condition holds.

// The bits `mask` of the memory reference `byte` are those of the fill. `kind` is the
// RETTOKEN_SEEN value to report if the mask covers the whole byte.
gasm *fill_probe(tree byte, unsigned mask, int kind, location_t where);
// No object of the program defines the symbol `marker`. `byte` is what an argument points to.
gasm *foreign_call_probe(tree byte, const std::string &marker, location_t where);
// The value `flag` is 1.
gasm *unset_probe(tree flag, location_t where);

} // namespace rettoken

#endif
