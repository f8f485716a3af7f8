#include "gcc-plugin/arch/x86_64/addressing.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"

namespace rettoken {
namespace {

const HOST_WIDE_INT largest_scale = 8, largest_displacement = 1 << 28;

// base + index * scale + displacement, as it stands in `block`.
struct Address {
  basic_block block;
  tree base;
  tree index;
  HOST_WIDE_INT scale, displacement;
};

// One step of a computation: the operator and the operands of an expression, or of a name.
struct Step {
  tree_code code = ERROR_MARK;
  tree left = NULL_TREE, right = NULL_TREE;
};

// Names from other blocks are not looked into: their operands would have to stay in registers.
Step step_of(tree value, basic_block block) {
  if (UNARY_CLASS_P(value)) return {TREE_CODE(value), TREE_OPERAND(value, 0)};
  if (BINARY_CLASS_P(value))
    return {TREE_CODE(value), TREE_OPERAND(value, 0), TREE_OPERAND(value, 1)};
  gassign *definition = definition_of(value);
  if (!definition || gimple_bb(definition) != block) return {};
  return {gimple_assign_rhs_code(definition), gimple_assign_rhs1(definition),
          gimple_assign_rhs2(definition)};
}

bool is_small(tree value) {
  return value && TREE_CODE(value) == INTEGER_CST &&
         absu_hwi(int_cst_value(value)) < largest_displacement;
}

// Whether an operand can be read at the check. No name may outlive the next of its variable if
// they meet on an abnormal edge.
bool is_usable(tree value) {
  return TREE_CODE(value) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value);
}

// Moves constants from the index to the scale and the displacement.
void simplify_index(Address *address) {
  while (absu_hwi(address->displacement) < largest_displacement) {
    Step step = step_of(address->index, address->block);
    if (!is_small(step.right)) return;
    HOST_WIDE_INT constant = int_cst_value(step.right);
    if (step.code == PLUS_EXPR)
      address->displacement += constant * address->scale;
    else if (step.code == MULT_EXPR && pow2p_hwi(constant) && constant > 0 &&
             constant * address->scale <= largest_scale)
      address->scale *= constant;
    else
      return;
    address->index = step.left;
  }
}

// Splits the base if it is a sum, or the address of an element. False if it has no index.
bool split(Address *address) {
  Step step = step_of(address->base, address->block);
  if (step.code == POINTER_PLUS_EXPR) {
    address->base = step.left;
    if (!is_small(step.right)) return (address->index = step.right);
    address->displacement += int_cst_value(step.right);
    return absu_hwi(address->displacement) < largest_displacement && split(address);
  }
  if (step.code != ADDR_EXPR) return false;
  poly_int64 bit_size, bit_position;
  machine_mode mode;
  int is_unsigned, reversed, is_volatile = 0;
  tree object = get_inner_reference(TREE_OPERAND(step.left, 0), &bit_size, &bit_position,
                                    &address->index, &mode, &is_unsigned, &reversed, &is_volatile);
  if (TREE_CODE(object) != MEM_REF || !is_small(TREE_OPERAND(object, 1))) return false;
  address->base = TREE_OPERAND(object, 0);
  address->displacement +=
      (bit_position.to_constant() >> 3) + int_cst_value(TREE_OPERAND(object, 1));
  return address->index;
}

// Whether the address is needed for more than checks and one access, and so is in a register
// anyway.
bool has_other_uses(tree pointer, basic_block block) {
  imm_use_iterator uses;
  use_operand_p use;
  int accesses = 0;
  FOR_EACH_IMM_USE_FAST(use, uses, pointer) {
    gimple *user = USE_STMT(use);
    if (is_gimple_debug(user)) continue;
    if (gimple_bb(user) != block) return true;
    if (gimple_code(user) != GIMPLE_ASM && (!gimple_assign_single_p(user) || accesses++))
      return true;
  }
  return false;
}

tree find_unusable(tree *node, int *, void *) {
  bool is_fine =
      is_usable(*node) || CONSTANT_CLASS_P(*node) || UNARY_CLASS_P(*node) || BINARY_CLASS_P(*node);
  return is_fine ? NULL_TREE : *node;
}

void index_operand(gasm *check) {
  tree &byte = TREE_VALUE(gimple_asm_input_op(check, 0));
  if (TREE_CODE(byte) != MEM_REF || !is_small(TREE_OPERAND(byte, 1))) return;
  tree pointer = TREE_OPERAND(byte, 0), offset = TREE_OPERAND(byte, 1);
  Address address = {gimple_bb(check), pointer, NULL_TREE, 1, int_cst_value(offset)};
  if (!split(&address) || has_other_uses(pointer, address.block)) return;
  simplify_index(&address);
  if (!is_usable(address.base) || walk_tree(&address.index, find_unusable, nullptr, nullptr) ||
      absu_hwi(address.displacement) >= largest_displacement)
    return;
  gimple_seq steps = nullptr;
  tree index = value_of(fold_convert(sizetype, address.index), &steps);
  insert_before(check, steps);
  byte = build5(TARGET_MEM_REF, char_type_node, address.base,
                build_int_cst(TREE_TYPE(offset), address.displacement), index,
                size_int(address.scale), NULL_TREE);
  suppress_warning(byte);
  update_stmt(check);
}

// Removes what only those operands used. It would count as a second use of what it was made from.
void remove_unused_sums(basic_block block) {
  for (gimple_stmt_iterator at = gsi_last_bb(block); !gsi_end_p(at);) {
    gimple_stmt_iterator here = at;
    gsi_prev(&at);
    gassign *sum = dyn_cast<gassign *>(gsi_stmt(here));
    if (!sum || gimple_vuse(sum) || gimple_has_side_effects(sum) || gimple_could_trap_p(sum) ||
        TREE_CODE(gimple_assign_lhs(sum)) != SSA_NAME || !has_zero_uses(gimple_assign_lhs(sum)))
      continue;
    gsi_remove(&here, true);
    release_defs(sum);
  }
}

} // namespace

void index_check_operands(function *fn) {
  if (!optimize || optimize_debug) return;
  for_each_statement(fn, [](gimple *statement) {
    if (probed_byte(statement) || comparison_of(statement)) index_operand(as_a<gasm *>(statement));
  });
  basic_block block;
  FOR_EACH_BB_FN(block, fn) remove_unused_sums(block);
}

} // namespace rettoken
