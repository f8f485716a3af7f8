#include "gcc-plugin/bounds/roots.h"

#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/bounds/libc.h"

namespace rettoken {
namespace {

const size_t most_joins = 32;
const int deepest_offset = 6;

tree sum_of(tree a, tree b) { return size_binop(PLUS_EXPR, a, fold_convert(sizetype, b)); }

// Takes one step back from `root`. False if there is none.
bool step_back(Root *root) {
  tree from = root->base;
  if (gassign *definition = definition_of(from)) {
    tree_code code = gimple_assign_rhs_code(definition);
    from = gimple_assign_rhs1(definition);
    if (!POINTER_TYPE_P(TREE_TYPE(from)) || (code != POINTER_PLUS_EXPR && code != ADDR_EXPR &&
                                             code != SSA_NAME && !CONVERT_EXPR_CODE_P(code)))
      return false;
    if (code == POINTER_PLUS_EXPR)
      root->offset = sum_of(root->offset, gimple_assign_rhs2(definition));
    root->base = from;
    return true;
  }
  if (TREE_CODE(from) != ADDR_EXPR) return false;
  poly_int64 bit_size, bit_position;
  tree index;
  machine_mode mode;
  int is_unsigned, reversed, is_volatile = 0;
  root->base = get_inner_reference(TREE_OPERAND(from, 0), &bit_size, &bit_position, &index, &mode,
                                   &is_unsigned, &reversed, &is_volatile);
  root->offset = sum_of(root->offset, ssize_int(bit_position.to_constant() >> 3));
  if (index) root->offset = sum_of(root->offset, index);
  if (TREE_CODE(root->base) != MEM_REF) return false;
  root->offset = sum_of(root->offset, TREE_OPERAND(root->base, 1));
  root->base = TREE_OPERAND(root->base, 0);
  return true;
}

Root nearest_root(tree pointer, tree offset) {
  Root root = {pointer, offset};
  while (step_back(&root)) continue;
  return root;
}

gphi *join_of(tree base) {
  return TREE_CODE(base) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(base)) : nullptr;
}

// Whether a value is computed from a pointer, as the distance between two is.
bool comes_from_pointer(tree value, int depth = 0) {
  if (POINTER_TYPE_P(TREE_TYPE(value))) return true;
  gassign *definition = definition_of(value);
  if (definition && (gimple_assign_load_p(definition) || ++depth > deepest_offset)) return false;
  if (!definition && !UNARY_CLASS_P(value) && !BINARY_CLASS_P(value)) return false;
  int count =
      definition ? static_cast<int>(gimple_num_ops(definition)) - 1 : TREE_OPERAND_LENGTH(value);
  for (int i = 0; i < count; i++)
    if (comes_from_pointer(definition ? gimple_op(definition, i + 1) : TREE_OPERAND(value, i),
                           depth))
      return true;
  return false;
}

// Whether the function copies from the object, as it would to move it to a larger place.
bool is_copied(tree base) {
  basic_block block;
  FOR_EACH_BB_FN(block, cfun)
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
    LibcCall call = libc_call_of(gsi_stmt(at));
    if (call.buffers.size() != 2 || !call.buffers[0].write) continue;
    Root source =
        nearest_root(gimple_call_arg(gsi_stmt(at), call.buffers[1].pointer), size_zero_node);
    if (source.base == base && integer_zerop(source.offset)) return true;
  }
  return false;
}

// The one base that all paths into a join lead back to, or null. It must be defined before each
// join on the way: in a loop, a join could otherwise hold a pointer into the last round's object.
tree common_base(gphi *first) {
  std::vector<gphi *> joins = {first};
  tree base = NULL_TREE;
  for (size_t next = 0; next < joins.size(); next++) {
    for (unsigned i = 0; i < gimple_phi_num_args(joins[next]); i++) {
      Root root = nearest_root(gimple_phi_arg_def(joins[next], i), size_zero_node);
      gphi *join = join_of(root.base);
      if (comes_from_pointer(root.offset) || (!join && base && base != root.base)) return NULL_TREE;
      if (!join)
        base = root.base;
      else if (std::find(joins.begin(), joins.end(), join) == joins.end())
        joins.push_back(join);
    }
    if (joins.size() > most_joins) return NULL_TREE;
  }
  calculate_dominance_info(CDI_DOMINATORS);
  basic_block home =
      base && TREE_CODE(base) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(base)) : nullptr;
  for (gphi *join : joins)
    if (home && (home == gimple_bb(join) || !dominated_by_p(CDI_DOMINATORS, gimple_bb(join), home)))
      return NULL_TREE;
  return base;
}

} // namespace

// A program that has moved a buffer may add the distance to the pointers that it had into the old.
std::optional<Root> root_of(tree pointer, tree offset) {
  Root root = nearest_root(pointer, offset);
  bool may_be_moved = settings.bounds != Bounds::strict && comes_from_pointer(root.offset);
  if (gphi *join = join_of(root.base)) {
    root = {may_be_moved ? NULL_TREE : common_base(join), NULL_TREE};
    if (!root.base) return std::nullopt;
  }
  if (TREE_CODE(root.base) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(root.base))
    return std::nullopt;
  bool is_fresh = TREE_CODE(root.base) != SSA_NAME || is_gimple_call(SSA_NAME_DEF_STMT(root.base));
  if (may_be_moved && (!is_fresh || is_copied(root.base))) return std::nullopt;
  return root;
}

std::string name_of_object(tree object) {
  if (!DECL_P(object)) return "string literal";
  if (!DECL_NAME(object)) return "temporary";
  std::string name = IDENTIFIER_POINTER(DECL_NAME(object));
  return format("variable '%s'", name.substr(0, name.find('.')).c_str());
}

int origin_of_object(tree object) {
  return !DECL_P(object) || is_global_var(object) ? RETTOKEN_BOUND_GLOBAL : RETTOKEN_BOUND_STACK;
}

} // namespace rettoken
