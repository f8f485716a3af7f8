#include "gcc-plugin/redzones/inspection.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

std::set<unsigned> markers; // the DECL_UIDs of variables that mark a position
bool measures;              // the unit compares a position with one from elsewhere
bool locates;               // it takes a position, or saves its registers on the stack
bool scans;                 // it has a loop without checks that loads words

bool is_local(tree decl) { return decl && auto_var_in_fn_p(decl, current_function_decl); }
bool is_scalar(tree decl) { return !AGGREGATE_TYPE_P(TREE_TYPE(decl)); }
bool has_size_of_pointer(tree value) {
  return int_size_in_bytes(TREE_TYPE(value)) == POINTER_SIZE_UNITS;
}

// Where an address comes from, apart from casts and offsets.
struct Origin {
  enum Kind {
    unknown,
    local,
    position, // a function has returned the address of its own scalar
    parameter,
    global,    // or the address of a frame
    elsewhere, // other memory, or another call
  } kind = unknown;
  tree variable = NULL_TREE; // the local or the parameter
};

// What a helper does with addresses. GCC gives us a callee before its callers.
struct Summary {
  int returned_argument = -1;
  bool returns_position = false;
  std::map<int, Origin::Kind> compared_arguments; // and with what
};
std::map<unsigned, Summary> summaries; // by DECL_UID

const Summary *summary_of(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  auto found = callee ? summaries.find(DECL_UID(callee)) : summaries.end();
  return found == summaries.end() ? nullptr : &found->second;
}

Summary &own_summary() { return summaries[DECL_UID(current_function_decl)]; }

int number_of(tree parameter) {
  int number = 0;
  for (tree decl = DECL_ARGUMENTS(current_function_decl); decl != parameter;
       decl = DECL_CHAIN(decl), number++)
    if (!decl) return -1;
  return number;
}

tree argument_of(gimple *call, int number) {
  bool given = static_cast<unsigned>(number) < gimple_call_num_args(call);
  return given ? gimple_call_arg(call, number) : integer_zero_node;
}

Origin origin_of(tree value, int steps_left = 8) {
  if (TREE_CODE(value) == ADDR_EXPR) {
    tree base = get_base_address(TREE_OPERAND(value, 0));
    return is_local(base) ? Origin{Origin::local, base} : Origin{};
  }
  // A value of another size is no address.
  if (TREE_CODE(value) != SSA_NAME || !has_size_of_pointer(value) || !steps_left--) return {};
  if (SSA_NAME_IS_DEFAULT_DEF(value)) return {Origin::parameter, SSA_NAME_VAR(value)};
  gimple *definition = SSA_NAME_DEF_STMT(value);
  if (gphi *merge = dyn_cast<gphi *>(definition)) {
    if (gimple_phi_num_args(merge) == 1) return origin_of(gimple_phi_arg_def(merge, 0), steps_left);
    for (unsigned i = 0; steps_left && i < gimple_phi_num_args(merge); i++)
      if (origin_of(gimple_phi_arg_def(merge, i), 1).kind == Origin::parameter)
        return {Origin::parameter};
    return {};
  }
  if (gimple_call_builtin_p(definition, BUILT_IN_FRAME_ADDRESS)) return {Origin::global};
  const Summary *callee = summary_of(definition);
  if (callee && callee->returns_position) return {Origin::position};
  if (callee && callee->returned_argument >= 0)
    return origin_of(argument_of(definition, callee->returned_argument), steps_left);
  if (is_gimple_call(definition)) return {Origin::elsewhere};
  if (!is_gimple_assign(definition)) return {};
  tree first = gimple_assign_rhs1(definition);
  if (gimple_assign_load_p(definition)) {
    tree base = get_base_address(first);
    return {base && VAR_P(base) && is_global_var(base) ? Origin::global : Origin::elsewhere};
  }
  switch (gimple_assign_rhs_code(definition)) {
  case MINUS_EXPR:
    if (origin_of(gimple_assign_rhs2(definition), steps_left).kind == Origin::local) return {};
    return origin_of(first, steps_left);
  case ADDR_EXPR:
  case SSA_NAME:
  case NOP_EXPR:
  case CONVERT_EXPR:
  case PLUS_EXPR:
  case POINTER_PLUS_EXPR: return origin_of(first, steps_left);
  default: return {};
  }
}

// A cursor that runs through an array may be kept anywhere, so an array marks a position only if
// the other address cannot well be such a cursor.
void note_distance(Origin one, Origin other) {
  if (other.kind == Origin::unknown || (one.variable && one.variable == other.variable)) return;
  if (one.kind == Origin::position) measures = true;
  if (one.kind == Origin::parameter && one.variable && other.kind != Origin::elsewhere)
    own_summary().compared_arguments[number_of(one.variable)] = other.kind;
  if (one.kind != Origin::local) return;
  if (is_scalar(one.variable)) measures = true;
  if (is_scalar(one.variable) || other.kind != Origin::elsewhere)
    markers.insert(DECL_UID(one.variable));
}

// Looks for the difference or the order of two addresses.
void note_distances(gimple *statement) {
  bool is_branch = gimple_code(statement) == GIMPLE_COND;
  if (!is_branch && !is_gimple_assign(statement)) return;
  tree_code code = is_branch ? gimple_cond_code(statement) : gimple_assign_rhs_code(statement);
  if (code != POINTER_DIFF_EXPR && code != MINUS_EXPR && code != LT_EXPR && code != LE_EXPR &&
      code != GT_EXPR && code != GE_EXPR)
    return;
  Origin left = origin_of(gimple_op(statement, is_branch ? 0 : 1));
  Origin right = origin_of(gimple_op(statement, is_branch ? 1 : 2));
  note_distance(left, right);
  note_distance(right, left);
}

// Looks for scalars that a helper compares. One that compares two of its arguments may only test
// for overlap, which says nothing of the rest of the program.
void note_compared_arguments(gimple *statement) {
  const Summary *callee = summary_of(statement);
  if (!callee) return;
  for (auto [number, other] : callee->compared_arguments) {
    Origin argument = origin_of(argument_of(statement, number));
    if (argument.kind == Origin::parameter && argument.variable && callee != &own_summary())
      own_summary().compared_arguments.emplace(number_of(argument.variable), other);
    if (argument.kind != Origin::local || !is_scalar(argument.variable)) continue;
    markers.insert(DECL_UID(argument.variable));
    measures |= other == Origin::global;
  }
}

void note_result(gimple *statement) {
  greturn *leave = dyn_cast<greturn *>(statement);
  if (!leave || !gimple_return_retval(leave)) return;
  Origin result = origin_of(gimple_return_retval(leave));
  if (result.kind == Origin::parameter && result.variable)
    own_summary().returned_argument = number_of(result.variable);
  if (result.kind == Origin::position ||
      (result.kind == Origin::local && is_scalar(result.variable)))
    own_summary().returns_position = true;
}

bool note_access(gimple *, tree base, tree, void *used) {
  if (TREE_CODE(base) == MEM_REF) base = origin_of(TREE_OPERAND(base, 0)).variable;
  static_cast<std::set<tree> *>(used)->insert(base);
  return false;
}

// Finds the scalars that exist only for their address, which the function stores or returns.
void note_unused_scalars(function *fn) {
  std::set<tree> used;
  for_each_statement(fn, [&](gimple *statement) {
    if (gimple_clobber_p(statement) || is_gimple_debug(statement) ||
        gimple_call_internal_p(statement, IFN_ASAN_MARK))
      return;
    walk_stmt_load_store_ops(statement, &used, note_access, note_access);
    for (unsigned i = 0; is_gimple_call(statement) && i < gimple_call_num_args(statement); i++)
      used.insert(origin_of(gimple_call_arg(statement, i)).variable);
  });
  // The stack's base is often recorded in main, and little runs after that has returned.
  bool is_main = DECL_NAME(fn->decl) && MAIN_NAME_P(DECL_NAME(fn->decl));
  auto note = [&](tree decl) {
    if (TREE_ADDRESSABLE(decl) && is_scalar(decl) && (is_main || !used.count(decl)))
      markers.insert(DECL_UID(decl));
  };
  unsigned i;
  tree decl;
  FOR_EACH_LOCAL_DECL(fn, i, decl) if (VAR_P(decl) && is_local(decl)) note(decl);
  for (decl = DECL_ARGUMENTS(fn->decl); is_main && decl; decl = DECL_CHAIN(decl)) note(decl);
}

bool locates_stack(gimple *statement) {
  return gimple_call_builtin_p(statement, BUILT_IN_FRAME_ADDRESS) ||
         gimple_call_builtin_p(statement, BUILT_IN_UNWIND_INIT) ||
         (is_gimple_call(statement) && (gimple_call_flags(statement) & ECF_RETURNS_TWICE));
}

bool loads_word_in_loop(gimple *statement) {
  if (!gimple_assign_load_p(statement) || !loop_outer(gimple_bb(statement)->loop_father))
    return false;
  tree source = gimple_assign_rhs1(statement);
  return TREE_CODE(source) == MEM_REF && has_size_of_pointer(source);
}

// Whether only a program that inspects its stack, or links a collector that does, uses the symbol.
bool implies_inspection(const char *symbol) {
  for (const char *prefix :
       {"pthread_getattr_np", "__libc_stack_end", "__asan_get_current_fake_stack",
        "__asan_addr_is_in_fake_stack", "GC_init", "GC_malloc", "GC_debug_malloc",
        "GC_register_my_thread", "scm_with_guile", "scm_init_guile", "scm_boot_guile",
        "scm_c_define", "ruby_init", "ruby_setup", "rb_define_", "rb_gc_"})
    if (startswith(symbol, prefix)) return true;
  return false;
}

} // namespace

void note_stack_inspection(function *fn) {
  // A scan of the stack crosses redzones, so it has to be exempt from checks.
  bool exempt = !sanitize_flags_p(SANITIZE_ADDRESS, fn->decl) && loops_for_fn(fn);
  size_t markers_before = markers.size();
  for_each_statement(fn, [&](gimple *statement) {
    note_distances(statement);
    note_compared_arguments(statement);
    note_result(statement);
    locates |= locates_stack(statement);
    scans |= exempt && loads_word_in_loop(statement);
  });
  note_unused_scalars(fn);
  locates |= markers.size() != markers_before;
}

bool marks_stack_position(tree variable) {
  return markers.count(DECL_UID(variable)) || markers.count(DECL_UID(DECL_ORIGIN(variable)));
}

bool unit_inspects_stack() {
  symtab_node *node;
  FOR_EACH_SYMBOL(node)
  if (!node->definition && implies_inspection(symbol_of(node->decl))) return true;
  return measures || (scans && locates);
}

} // namespace rettoken
