#include "gcc-plugin/base/values.h"

namespace rettoken {

gassign *definition_of(tree value) {
  return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

unsigned HOST_WIDE_INT upper_bound(tree value, int depth) {
  if (TREE_CODE(value) == INTEGER_CST)
    return tree_fits_uhwi_p(value) && tree_to_uhwi(value) < bound_limit ? tree_to_uhwi(value)
                                                                        : unbounded;
  tree type = TREE_TYPE(value);
  if (!INTEGRAL_TYPE_P(type) || depth > 6) return unbounded;
  unsigned precision = TYPE_PRECISION(type);
  unsigned HOST_WIDE_INT largest =
      wi::max_value(std::min(precision, 64U), TYPE_SIGN(type)).to_uhwi();
  bool narrow = TYPE_UNSIGNED(type) && precision < 32 && TREE_CODE(type) != BOOLEAN_TYPE;
  unsigned HOST_WIDE_INT by_type = narrow ? largest : unbounded;

  tree_code code = TREE_CODE(value);
  tree left = NULL_TREE, right = NULL_TREE;
  if (gassign *definition = definition_of(value)) {
    code = gimple_assign_rhs_code(definition);
    left = gimple_assign_rhs1(definition);
    right = gimple_assign_rhs2(definition);
  } else if (UNARY_CLASS_P(value) || BINARY_CLASS_P(value)) {
    left = TREE_OPERAND(value, 0);
    right = BINARY_CLASS_P(value) ? TREE_OPERAND(value, 1) : NULL_TREE;
  }
  auto bound = [&](tree operand) { return upper_bound(operand, depth + 1); };
  unsigned HOST_WIDE_INT result = unbounded;
  if (CONVERT_EXPR_CODE_P(code)) {
    result = bound(left);
  } else if (code == BIT_AND_EXPR) {
    result = std::min(bound(left), bound(right));
  } else if (code == TRUNC_MOD_EXPR && TYPE_UNSIGNED(type)) {
    result = bound(right) == unbounded ? unbounded : bound(right) - 1;
  } else if (code == RSHIFT_EXPR && tree_fits_uhwi_p(right) && tree_to_uhwi(right) < 64) {
    unsigned HOST_WIDE_INT whole = bound(left);
    if (whole != unbounded || (TYPE_UNSIGNED(type) && precision <= 64))
      result = std::min(whole, largest) >> tree_to_uhwi(right);
  } else if (code == PLUS_EXPR || code == MULT_EXPR) {
    unsigned HOST_WIDE_INT a = bound(left), b = bound(right);
    if (a != unbounded && b != unbounded) result = code == PLUS_EXPR ? a + b : a * b;
  }
  return result <= largest && result < bound_limit ? std::min(result, by_type) : by_type;
}

} // namespace rettoken
