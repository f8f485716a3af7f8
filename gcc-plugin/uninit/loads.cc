// After each load whose value is put to use, compares a byte or two of it with the fill.
#include "gcc-plugin/arch/x86_64/instructions.h"
#include "gcc-plugin/arch/x86_64/machine.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/uninit/probes.h"

namespace rettoken {
namespace {

using Bits = unsigned HOST_WIDE_INT;
const Bits all_bits = HOST_WIDE_INT_M1U;

bool is_bit_field(tree reference) {
  return TREE_CODE(reference) == BIT_FIELD_REF ||
         (TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(reference, 1)));
}

bool mentions(tree expression, tree name) {
  auto find = [](tree *node, int *, void *wanted) { return *node == wanted ? *node : NULL_TREE; };
  return walk_tree(&expression, find, name, nullptr) != NULL_TREE;
}

Bits used_bits(tree value, std::set<tree> *seen);

// The bits of `value` that the statement `use` depends on. A plain copy to memory uses none: it
// takes the fill along, and a later load will see it there.
Bits bits_used_by(gimple *use, tree value, std::set<tree> *seen) {
  if (is_gimple_debug(use)) return 0;
  if (gphi *merge = dyn_cast<gphi *>(use)) return used_bits(gimple_phi_result(merge), seen);
  if (!is_gimple_assign(use) || gimple_assign_load_p(use)) return all_bits;
  tree result = gimple_assign_lhs(use), other = gimple_assign_rhs2(use);
  if (gimple_store_p(use)) return mentions(result, value) || is_bit_field(result) ? all_bits : 0;
  tree_code code = gimple_assign_rhs_code(use);
  if (code == BIT_AND_EXPR && TREE_CODE(other) == INTEGER_CST) return TREE_INT_CST_LOW(other);
  bool converts = CONVERT_EXPR_CODE_P(code) || code == VIEW_CONVERT_EXPR || code == SSA_NAME;
  bool widens = int_size_in_bytes(TREE_TYPE(result)) > int_size_in_bytes(TREE_TYPE(value));
  return converts && !widens ? used_bits(result, seen) : all_bits;
}

// NOLINTNEXTLINE(misc-no-recursion)
Bits used_bits(tree value, std::set<tree> *seen) {
  const size_t most_values = 64;
  if (!seen->insert(value).second) return 0;
  if (seen->size() > most_values) return all_bits;
  Bits bits = 0;
  imm_use_iterator uses;
  use_operand_p operand;
  FOR_EACH_IMM_USE_FAST(operand, uses, value) {
    if (bits != all_bits) bits |= bits_used_by(USE_STMT(operand), value, seen);
  }
  return bits;
}

bool may_hold_fill(tree base) {
  if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base)))) return false;
  if (VAR_P(base))
    return !DECL_HARD_REGISTER(base) && !DECL_THREAD_LOCAL_P(base) &&
           !(is_global_var(base) && TREE_READONLY(base));
  return TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF ||
         TREE_CODE(base) == PARM_DECL || TREE_CODE(base) == RESULT_DECL;
}

// Whether the memory may have been written as another type: through a union, a cast or memcpy.
bool is_reinterpreted(tree reference) {
  for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
    if (TREE_CODE(TREE_TYPE(TREE_OPERAND(reference, 0))) == UNION_TYPE) return true;
  return TREE_CODE(reference) == MEM_REF &&
         (TYPE_REF_CAN_ALIAS_ALL(TREE_TYPE(TREE_OPERAND(reference, 1))) ||
          TREE_CODE(TREE_OPERAND(reference, 0)) == ADDR_EXPR);
}

using Masks = std::map<HOST_WIDE_INT, unsigned>; // the bits that matter, by byte

Masks masks_of(HOST_WIDE_INT position, HOST_WIDE_INT size, Bits used, bool by_the_bit) {
  Masks masks;
  for (HOST_WIDE_INT bit = 0; bit < size; bit++)
    if (size > HOST_BITS_PER_WIDE_INT || (used >> bit & 1))
      masks[(position + bit) >> 3] |= by_the_bit ? 1U << ((position + bit) & 7) : 0xff;
  return masks;
}

// Picks the few bytes of a value that are compared with the fill. A short read or copy leaves the
// top of a value unwritten, so the top byte is always among them. Only a value that is put together
// from smaller parts may lack its bottom or its middle.
Masks choose_bytes(const Masks &masks, tree reference) {
  auto best = masks.begin();
  for (auto byte = best; byte != masks.end(); ++byte)
    if (popcount_hwi(byte->second) >= popcount_hwi(best->second)) best = byte;
  Masks chosen = {*best};
  if (is_bit_field(reference) && TREE_CODE(reference) == COMPONENT_REF) return chosen;
  if (POINTER_TYPE_P(TREE_TYPE(reference))) return chosen;
  bool reinterpreted = is_reinterpreted(reference);
  if (reinterpreted || TREE_CODE(reference) != COMPONENT_REF) chosen.insert(*masks.begin());
  if (reinterpreted) chosen.insert(*std::next(masks.begin(), long(masks.size() - 1) / 2));
  return chosen;
}

void probe_load(gimple *load) {
  tree reference = gimple_assign_rhs1(load), index;
  poly_int64 bit_size, bit_position;
  machine_mode mode;
  int is_unsigned, reversed, is_volatile = 0;
  tree base = get_inner_reference(reference, &bit_size, &bit_position, &index, &mode, &is_unsigned,
                                  &reversed, &is_volatile);
  HOST_WIDE_INT size = bits_touched(mode, bit_size.to_constant());
  std::set<tree> seen;
  Bits used = used_bits(gimple_assign_lhs(load), &seen);
  bool by_the_bit = is_bit_field(reference);
  // A copy may move a bit-field's bits within their byte, where they no longer look like the fill.
  // So a copy of one counts as a use.
  if (reversed || (by_the_bit && !used)) used = all_bits;
  Masks masks = masks_of(bit_position.to_constant(), size, used, by_the_bit);
  if (!used || masks.empty() || !may_hold_fill(base)) return;

  if (DECL_P(base)) mark_addressable(base);
  tree address = build_fold_addr_expr(base);
  if (index) address = fold_build_pointer_plus(address, index);
  gimple_seq steps = nullptr;
  address = value_of(address, &steps);
  if (!is_gimple_mem_ref_addr(address) ||
      (TREE_CODE(address) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(address))) {
    tree copy = make_ssa_name(TREE_TYPE(address));
    gimple_seq_add_stmt(&steps, gimple_build_assign(copy, address));
    address = copy;
  }
  insert_before(load, steps);
  // The probes go after the load, so that a bad address faults in the program's own instruction.
  gimple_stmt_iterator at = gsi_for_stmt(load);
  int kind = size <= BITS_PER_UNIT ? RETTOKEN_SEEN_BYTE : RETTOKEN_SEEN_WORD;
  for (auto &byte : choose_bytes(masks, reference))
    gsi_insert_after(
        &at, fill_probe(byte_at(address, byte.first), byte.second, kind, gimple_location(load)),
        GSI_NEW_STMT);
}

} // namespace

void probe_loads(function *fn) {
  for_each_statement(fn, [](gimple *statement) {
    if (gimple_assign_load_p(statement) && TREE_CODE(gimple_assign_lhs(statement)) == SSA_NAME &&
        !stmt_ends_bb_p(statement))
      probe_load(statement);
  });
}

} // namespace rettoken
