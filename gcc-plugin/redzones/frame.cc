#include "gcc-plugin/redzones/frame.h"

#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/scopes.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/redzones/escapes.h"
#include "gcc-plugin/redzones/inspection.h"

namespace rettoken {
namespace {

// Offsets must fit the 32-bit displacements of the code that writes the tokens.
const HOST_WIDE_INT largest_frame = HOST_WIDE_INT_1 << 30;
// Variables that would make a fake frame larger than this stay on the stack.
const HOST_WIDE_INT largest_fake_frame = 128 << 10;

bool can_protect(tree decl) {
  if (TREE_CODE(decl) == PARM_DECL) {
    if (TREE_ADDRESSABLE(TREE_TYPE(decl))) return false;
  } else if (!VAR_P(decl) || DECL_HARD_REGISTER(decl) || DECL_NONLOCAL_FRAME(decl)) {
    return false;
  }
  tree size = DECL_SIZE_UNIT(decl);
  return auto_var_in_fn_p(decl, current_function_decl) && TREE_ADDRESSABLE(decl) &&
         !DECL_HAS_VALUE_EXPR_P(decl) && size && tree_fits_shwi_p(size) && tree_to_shwi(size) > 0;
}

// Calls visit(pointer to operand) on each operand of each statement and PHI node, but for scope
// marks.
template <typename Visitor> void for_each_operand(function *fn, Visitor visit) {
  basic_block block;
  FOR_EACH_BB_FN(block, fn) {
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
      for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
        visit(at.phi(), gimple_phi_arg_def_ptr(at.phi(), i));
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *statement = gsi_stmt(at);
      if (marked_variable(statement)) continue;
      // A debug statement's first operand names a variable; it does not use it.
      for (unsigned i = is_gimple_debug(statement) ? 1 : 0; i < gimple_num_ops(statement); i++)
        if (gimple_op(statement, i)) visit(statement, gimple_op_ptr(statement, i));
    }
  }
}

using Variables = std::map<unsigned, tree>; // by DECL_UID, so that the layout is repeatable

// A callback of walk_tree, like the others here. It adds each local whose address is taken to
// `found`.
tree note_address(tree *node, int *descend, void *found) {
  if (TYPE_P(*node)) *descend = 0;
  if (TREE_CODE(*node) != ADDR_EXPR) return NULL_TREE;
  tree base = get_base_address(TREE_OPERAND(*node, 0));
  if (base && can_protect(base)) (*static_cast<Variables *>(found))[DECL_UID(base)] = base;
  return NULL_TREE;
}

// For mode uninit: adds every local that lives in memory to `found`. Even one whose address is
// never taken needs the fill, since it may be copied from.
tree expose_variable(tree *node, int *descend, void *found) {
  if (TYPE_P(*node) || TREE_CODE(*node) == SSA_NAME) *descend = 0;
  if (!VAR_P(*node) || is_gimple_reg(*node) || DECL_HARD_REGISTER(*node) ||
      !auto_var_in_fn_p(*node, current_function_decl))
    return NULL_TREE;
  TREE_ADDRESSABLE(*node) = 1;
  if (can_protect(*node)) (*static_cast<Variables *>(found))[DECL_UID(*node)] = *node;
  return NULL_TREE;
}

// At least what GCC's ASan leaves after a variable of this size.
HOST_WIDE_INT redzone_after(HOST_WIDE_INT size) {
  return size <= 128 ? RETTOKEN_STACK_REDZONE : size <= 512 ? 64 : size <= 4096 ? 128 : 256;
}

tree find_member(tree *node, int *descend, void *frame) {
  if (TYPE_P(*node)) *descend = 0;
  return DECL_P(*node) && static_cast<Frame *>(frame)->find(*node) ? *node : NULL_TREE;
}

// Replaces the frame's variables in an operand with their places in the frame.
tree redirect(tree *node, int *descend, void *data) {
  const Frame &frame = *static_cast<Frame *>(data);
  tree old = *node;
  if (TYPE_P(old)) {
    *descend = 0;
  } else if (const Slot *slot = frame.find(old)) {
    *node = frame.reference(*slot);
    *descend = 0;
  } else if (TREE_CODE(old) == ADDR_EXPR) {
    walk_tree(&TREE_OPERAND(old, 0), redirect, data, nullptr);
    recompute_tree_invariant_for_addr_expr(old);
    *descend = 0;
  } else if ((TREE_CODE(old) == MEM_REF || TREE_CODE(old) == TARGET_MEM_REF) &&
             TREE_CODE(TREE_OPERAND(old, 0)) == ADDR_EXPR) {
    if (const Slot *base = frame.find(TREE_OPERAND(TREE_OPERAND(old, 0), 0))) {
      tree offset = TREE_OPERAND(old, 1);
      TREE_OPERAND(old, 0) = unshare_expr(frame.address);
      TREE_THIS_NOTRAP(old) = 1;
      TREE_OPERAND(old, 1) = build_int_cst(TREE_TYPE(offset), int_cst_value(offset) + base->offset);
    }
  }
  return NULL_TREE;
}

// The address of a variable in a fake frame is no constant, so it cannot be an operand. This
// replaces each such address with a value that `steps` work out.
struct Addresses {
  tree frame;
  gimple_seq steps;
};
tree compute_address(tree *node, int *descend, void *data) {
  Addresses &addresses = *static_cast<Addresses *>(data);
  if (TYPE_P(*node)) *descend = 0;
  if (TREE_CODE(*node) != ADDR_EXPR) return NULL_TREE;
  tree base = get_base_address(TREE_OPERAND(*node, 0));
  if (!base || (TREE_CODE(base) != MEM_REF && TREE_CODE(base) != TARGET_MEM_REF) ||
      TREE_OPERAND(base, 0) != addresses.frame)
    return NULL_TREE;
  tree value = make_ssa_name(TREE_TYPE(*node));
  gimple_seq_add_stmt(&addresses.steps, gimple_build_assign(value, *node));
  *node = value;
  return NULL_TREE;
}

unsigned argument_number(gphi *merge, tree *operand) {
  unsigned number = 0;
  while (gimple_phi_arg_def_ptr(merge, number) != operand) number++;
  return number;
}

// The edge on which an argument of a PHI node is worked out. That of an exception takes no code.
edge edge_for(function *fn, gphi *merge, unsigned number) {
  edge link = gimple_phi_arg_edge(merge, number);
  return link->flags & EDGE_COMPLEX ? single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fn)) : link;
}

void compute_addresses(function *fn, const Frame &frame, gimple *statement, tree *operand) {
  Addresses addresses = {frame.address, nullptr};
  tree changed = *operand;
  walk_tree(&changed, compute_address, &addresses, nullptr);
  if (!addresses.steps) return;
  gphi *merge = dyn_cast<gphi *>(statement);
  if (!merge) {
    *operand = changed;
    insert_before(statement, addresses.steps);
    return;
  }
  unsigned number = argument_number(merge, operand);
  SET_PHI_ARG_DEF(merge, number, changed);
  gsi_insert_seq_on_edge(edge_for(fn, merge, number), addresses.steps);
}

// GCC's points-to sets still name the variables that have moved into the array. Left alone, they
// would tell later passes that no pointer reaches the array.
void forget_points_to(function *fn) {
  unsigned i;
  tree name;
  FOR_EACH_SSA_NAME(i, name, fn) {
    if (POINTER_TYPE_P(TREE_TYPE(name)) && SSA_NAME_PTR_INFO(name))
      pt_solution_reset(&SSA_NAME_PTR_INFO(name)->pt);
  }
  pt_solution_reset(&fn->gimple_df->escaped);
  for_each_statement(fn, [](gimple *statement) {
    if (gcall *call = dyn_cast<gcall *>(statement)) gimple_call_reset_alias_info(call);
  });
}

// Gives the variable the next place in the frame, unless the frame would grow past `limit`.
bool add_slot(Frame *frame, tree variable, bool scoped, HOST_WIDE_INT limit) {
  HOST_WIDE_INT size = tree_to_shwi(DECL_SIZE_UNIT(variable));
  HOST_WIDE_INT end =
      frame->size ? frame->size : sizeof(rettoken_frame_header) + RETTOKEN_STACK_REDZONE;
  if (size > limit - end) return false;
  // Expansion would raise the alignment, and assembly code may rely on that.
  unsigned bits = VAR_P(variable) ? LOCAL_DECL_ALIGNMENT(variable) : 0;
  HOST_WIDE_INT alignment = std::max({bits, unsigned{DECL_ALIGN(variable)}, 64U}) / BITS_PER_UNIT;
  frame->alignment = std::max(frame->alignment, alignment);
  frame->places[variable] = frame->slots.size();
  frame->slots.push_back({variable, ROUND_UP(end, alignment), size, scoped});
  frame->size = frame->slots.back().padded_end() + redzone_after(size);
  return true;
}

tree new_local(tree type, const char *name) {
  tree variable = create_tmp_var(type, name);
  TREE_ADDRESSABLE(variable) = 1;
  suppress_warning(variable);
  return variable;
}

Frame with_storage(Frame frame, bool fake) {
  frame.array = new_local(build_array_type_nelts(char_type_node, frame.size), "frame");
  SET_DECL_ALIGN(frame.array, frame.alignment * BITS_PER_UNIT);
  DECL_USER_ALIGN(frame.array) = 1;
  frame.address = build_fold_addr_expr(frame.array);
  if (!fake) return frame;
  frame.anchor = new_local(ptr_type_node, "anchor");
  frame.address = make_ssa_name(ptr_type_node);
  SSA_NAME_DEF_STMT(frame.address) = gimple_build_assign(frame.address, frame.anchor);
  set_ptr_info_alignment(get_ptr_info(frame.address), frame.alignment, 0);
  return frame;
}

// A parameter keeps its own place, from which it is copied into the frame. So a debugger is given a
// variable of the same name, which it prefers.
tree stand_in_for(function *fn, tree parameter) {
  tree scope = DECL_INITIAL(fn->decl);
  if (!DECL_NAME(parameter) || DECL_IGNORED_P(parameter) || !scope || TREE_CODE(scope) != BLOCK)
    return NULL_TREE;
  tree variable = build_decl(DECL_SOURCE_LOCATION(parameter), VAR_DECL, DECL_NAME(parameter),
                             TREE_TYPE(parameter));
  DECL_CONTEXT(variable) = fn->decl;
  TREE_USED(variable) = 1;
  DECL_CHAIN(variable) = BLOCK_VARS(scope);
  BLOCK_VARS(scope) = variable;
  return variable;
}

// The variables that are to go to a fake frame.
std::set<tree> fake_variables(function *fn) {
  bool possible = settings.mode->checks == CHECKS_TOKENS && param_asan_use_after_return;
  // The arguments of a mandatory tail call are read after the frame is given up.
  for_each_statement(fn, [&](gimple *statement) {
    if (is_gimple_call(statement) && must_tail_call(as_a<gcall *>(statement))) possible = false;
  });
  std::set<tree> result;
  if (!possible) return result;
  for (tree variable : escaping_variables(fn)) {
    // A va_list is passed on all the time, and is of no use after the return anyway.
    bool is_va_list = targetm.canonical_va_list_type(TREE_TYPE(variable)) != NULL_TREE;
    if (!is_va_list && !marks_stack_position(variable)) result.insert(variable);
  }
  return result;
}

} // namespace

tree Frame::reference(const Slot &slot, tree base) const {
  tree type = TREE_TYPE(slot.variable);
  tree any = build_pointer_type_for_mode(type, ptr_mode, true);
  tree result =
      build2(MEM_REF, type, base ? base : unshare_expr(address), build_int_cst(any, slot.offset));
  TREE_THIS_NOTRAP(result) = 1;
  TREE_THIS_VOLATILE(result) = TREE_THIS_VOLATILE(slot.variable);
  TREE_SIDE_EFFECTS(result) = TREE_SIDE_EFFECTS(slot.variable);
  return result;
}

std::vector<Frame> lay_out_frames(function *fn) {
  Variables variables;
  for_each_operand(fn, [&](gimple *statement, tree *operand) {
    if (is_gimple_debug(statement) || gimple_clobber_p(statement)) return;
    if (settings.mode->probes) walk_tree(operand, expose_variable, &variables, nullptr);
    walk_tree(operand, note_address, &variables, nullptr);
  });
  std::set<tree> scoped;
  for_each_statement(fn, [&](gimple *statement) {
    if (ends_scope(statement)) scoped.insert(marked_variable(statement));
  });

  if (variables.empty()) return {};
  std::set<tree> escaping = fake_variables(fn);
  Frame real, fake;
  for (auto &entry : variables) {
    tree variable = entry.second;
    bool is_scoped = scoped.count(variable) != 0;
    if (!escaping.count(variable) || !add_slot(&fake, variable, is_scoped, largest_fake_frame))
      add_slot(&real, variable, is_scoped, largest_frame);
  }
  std::vector<Frame> frames;
  if (real.size) frames.push_back(with_storage(real, false));
  if (fake.size) frames.push_back(with_storage(fake, true));
  return frames;
}

Region region_of(function *fn, const Frame &frame) {
  std::vector<basic_block> uses;
  if (!frame.anchor) return {fn, uses};
  for_each_operand(fn, [&](gimple *statement, tree *operand) {
    if (is_gimple_debug(statement) || gimple_clobber_p(statement) ||
        !walk_tree(operand, find_member, const_cast<Frame *>(&frame), nullptr))
      return;
    gphi *merge = dyn_cast<gphi *>(statement);
    uses.push_back(merge ? edge_for(fn, merge, argument_number(merge, operand))->src
                         : gimple_bb(statement));
  });
  for_each_statement(fn, [&](gimple *statement) {
    if (ends_scope(statement) && frame.find(marked_variable(statement)))
      uses.push_back(gimple_bb(statement));
  });
  return {fn, uses};
}

void move_into_frame(function *fn, const Frame &frame, const Region &region) {
  void *data = const_cast<Frame *>(&frame);
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    gimple *statement = gsi_stmt(at);
    if (gimple_clobber_p(statement))
      return !frame.find(get_base_address(gimple_get_lhs(statement)));
    greturn *leave = dyn_cast<greturn *>(statement);
    if (leave && frame.find(gimple_return_retval(leave))) {
      tree copy = create_tmp_var(TREE_TYPE(gimple_return_retval(leave)));
      insert_before(leave, gimple_build_assign(copy, gimple_return_retval(leave)));
      gimple_return_set_retval(leave, copy);
      update_stmt(leave);
    }
    return true;
  });
  std::vector<gimple *> changed;
  for_each_operand(fn, [&](gimple *statement, tree *operand) {
    if (!walk_tree(operand, find_member, data, nullptr)) return;
    changed.push_back(statement);
    if (gimple_debug_bind_p(statement) && !region.holds(gimple_bb(statement))) {
      gimple_debug_bind_reset_value(statement);
      return;
    }
    *operand = unshare_expr(*operand);
    walk_tree(operand, redirect, data, nullptr);
    if (frame.anchor && !is_gimple_debug(statement))
      compute_addresses(fn, frame, statement, operand);
  });
  for (gimple *statement : changed) update_stmt(statement);
  for (const Slot &slot : frame.slots) {
    tree shown = VAR_P(slot.variable) ? slot.variable : stand_in_for(fn, slot.variable);
    if (!shown) continue;
    SET_DECL_VALUE_EXPR(shown, frame.reference(slot, frame.anchor)); // for debuggers
    DECL_HAS_VALUE_EXPR_P(shown) = 1;
  }
  forget_points_to(fn);
}

std::string describe_frame(function *fn, const Frame &frame) {
  auto name_of = [](tree decl) {
    return DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "<unknown>";
  };
  std::vector<FrameVariable> variables;
  variables.reserve(frame.slots.size());
  for (const Slot &slot : frame.slots)
    variables.push_back({slot.offset, slot.size, DECL_SOURCE_LINE(slot.variable), slot.scoped,
                         name_of(slot.variable)});
  return write_frame(name_of(fn->decl), frame.size, variables);
}

} // namespace rettoken
