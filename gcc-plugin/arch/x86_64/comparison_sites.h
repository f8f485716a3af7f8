// The asm statements for the comparison sites of rettoken-abi.h. Sizes are in bytes.
#ifndef RETTOKEN_PLUGIN_ARCH_COMPARISON_SITES_H
#define RETTOKEN_PLUGIN_ARCH_COMPARISON_SITES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// `second` may be a constant.
gasm *integers_site(tree first, tree second, unsigned size, unsigned relation, location_t where);
gasm *switch_site(tree index, const std::set<uint64_t> &cases, unsigned size, location_t where);
// `first` and `second` are pointers.
gasm *bytes_site(tree first, tree second, unsigned size, location_t where);

} // namespace rettoken

#endif
