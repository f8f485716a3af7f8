// A variable that lives in registers has no memory to fill. Where it may lack a value, a flag runs
// alongside it through the PHI nodes, and is probed at each use. The value is left as it is.
#include "gcc-plugin/arch/x86_64/instructions.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/uninit/probes.h"

namespace rettoken {
namespace {

// The flag of each SSA name that may be unset, by the name's version. At run time a flag is 1 if
// the name is unset, and otherwise 0.
using Flags = std::map<unsigned, tree>;

bool is_unset(tree name) {
  tree variable = SSA_NAME_VAR(name);
  return SSA_NAME_IS_DEFAULT_DEF(name) && !virtual_operand_p(name) && variable && VAR_P(variable) &&
         !DECL_HARD_REGISTER(variable);
}

// Whether the statement only hands a value on, as a copy or a PHI node does. A PHI node with an
// abnormal edge counts as a use, since such an edge cannot carry the flag's constants.
bool passes_on(gimple *use) {
  if (gimple_code(use) == GIMPLE_PHI) return !bb_has_abnormal_pred(gimple_bb(use));
  return gimple_assign_ssa_name_copy_p(use);
}

tree new_flag(gimple *use, tree earlier) {
  if (gimple_code(use) != GIMPLE_PHI) return earlier;
  return gimple_phi_result(create_phi_node(make_ssa_name(unsigned_type_node), gimple_bb(use)));
}

Flags spread_flags(function *fn) {
  Flags flags;
  std::vector<tree> pending;
  unsigned i;
  tree name;
  FOR_EACH_SSA_NAME(i, name, fn) {
    if (!is_unset(name)) continue;
    flags[i] = build_one_cst(unsigned_type_node);
    pending.push_back(name);
  }
  while (!pending.empty()) {
    name = pending.back();
    pending.pop_back();
    imm_use_iterator uses;
    use_operand_p operand;
    FOR_EACH_IMM_USE_FAST(operand, uses, name) {
      gimple *use = USE_STMT(operand);
      if (!passes_on(use) || flags.count(SSA_NAME_VERSION(gimple_get_lhs(use)))) continue;
      flags[SSA_NAME_VERSION(gimple_get_lhs(use))] = new_flag(use, flags[SSA_NAME_VERSION(name)]);
      pending.push_back(gimple_get_lhs(use));
    }
  }
  return flags;
}

tree flag_of(const Flags &flags, tree value) {
  auto found = TREE_CODE(value) == SSA_NAME ? flags.find(SSA_NAME_VERSION(value)) : flags.end();
  return found == flags.end() ? NULL_TREE : found->second;
}

void connect_merges(const Flags &flags) {
  for (auto &entry : flags) {
    gphi *merge = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(ssa_name(entry.first)));
    for (unsigned i = 0; merge && i < gimple_phi_num_args(merge); i++) {
      tree flag = flag_of(flags, gimple_phi_arg_def(merge, i));
      add_phi_arg(as_a<gphi *>(SSA_NAME_DEF_STMT(entry.second)),
                  flag ? flag : build_zero_cst(unsigned_type_node), gimple_phi_arg_edge(merge, i),
                  UNKNOWN_LOCATION);
    }
  }
}

} // namespace

void probe_unset_values(function *fn) {
  Flags flags = spread_flags(fn);
  if (flags.empty()) return;
  connect_merges(flags);
  for_each_statement(fn, [&](gimple *use) {
    if (is_gimple_debug(use) || passes_on(use) ||
        (is_gimple_call(use) && (gimple_call_flags(use) & ECF_RETURNS_TWICE)))
      return;
    ssa_op_iter operands;
    tree value;
    FOR_EACH_SSA_TREE_OPERAND(value, use, operands, SSA_OP_USE) {
      if (tree flag = flag_of(flags, value))
        insert_before(use, unset_probe(flag, gimple_location(use)));
    }
  });
}

} // namespace rettoken
