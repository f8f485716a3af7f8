// What the user has exempted from checks of bounds.
#ifndef RETTOKEN_PLUGIN_BOUNDS_EXEMPTIONS_H
#define RETTOKEN_PLUGIN_BOUNDS_EXEMPTIONS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Whether a function, variable, member or structure type has the attribute rettoken_no_bounds.
bool has_no_bounds(tree decl_or_type);

bool function_is_exempt(tree decl);
// Also if the place was inlined from an exempt function.
bool place_is_exempt(function *fn, location_t where);

} // namespace rettoken

#endif
