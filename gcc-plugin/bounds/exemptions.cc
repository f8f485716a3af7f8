#include "gcc-plugin/bounds/exemptions.h"

#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/bounds/bounds.h"

namespace rettoken {
namespace {

const char attribute_name[] = "rettoken_no_bounds";

tree accept_attribute(tree *, tree, tree, int, bool *) { return NULL_TREE; }

bool names_bounds_in_no_sanitize(tree decl) {
  tree attribute = lookup_attribute("no_sanitize", DECL_ATTRIBUTES(decl));
  return attribute && (tree_to_uhwi(TREE_VALUE(attribute)) & (SANITIZE_BOUNDS | SANITIZE_ADDRESS));
}

} // namespace

void register_bounds_attribute() {
  static const attribute_spec spec = {attribute_name,   0,      0, false, false, false, false,
                                      accept_attribute, nullptr};
  register_attribute(&spec);
}

bool has_no_bounds(tree decl_or_type) {
  return lookup_attribute(attribute_name, DECL_P(decl_or_type) ? DECL_ATTRIBUTES(decl_or_type)
                                                               : TYPE_ATTRIBUTES(decl_or_type));
}

bool function_is_exempt(tree decl) {
  return settings.bounds == Bounds::off || has_no_bounds(decl) ||
         names_bounds_in_no_sanitize(decl) || lists_deny(decl);
}

bool place_is_exempt(function *fn, location_t where) {
  for (tree scope = LOCATION_BLOCK(where); scope && TREE_CODE(scope) == BLOCK;
       scope = BLOCK_SUPERCONTEXT(scope)) {
    tree origin = block_ultimate_origin(scope);
    if (origin && TREE_CODE(origin) == FUNCTION_DECL) return function_is_exempt(origin);
  }
  return function_is_exempt(fn->decl);
}

} // namespace rettoken
