#include "gcc-plugin/base/scopes.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

void apply_mark(gimple *statement, bitmap ended) {
  tree variable = marked_variable(statement);
  if (!variable) return;
  if (ends_scope(statement))
    bitmap_set_bit(ended, static_cast<int>(DECL_UID(variable)));
  else
    bitmap_clear_bit(ended, static_cast<int>(DECL_UID(variable)));
}

void apply_marks(basic_block block, bitmap ended) {
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    apply_mark(gsi_stmt(at), ended);
}

// Whether the statement may run into poison: a call may, and so may an inline check, which is an
// asm statement that reads memory.
bool may_see_poison(gimple *statement) {
  if (is_gimple_call(statement)) return !gimple_call_internal_p(statement);
  return gimple_code(statement) == GIMPLE_ASM && gimple_vuse(statement);
}

// The blocks after whose end something may see poison.
void find_observed_blocks(function *fn, bitmap observed) {
  std::vector<basic_block> pending;
  for_each_statement(fn, [&](gimple *statement) {
    if (may_see_poison(statement)) pending.push_back(gimple_bb(statement));
  });
  pending.erase(std::unique(pending.begin(), pending.end()), pending.end());
  while (!pending.empty()) {
    basic_block block = pending.back();
    pending.pop_back();
    for (edge link : block->preds)
      if (bitmap_set_bit(observed, link->src->index)) pending.push_back(link->src);
  }
}

gcall *dead_use_report(tree value, gimple *use, location_t fallback) {
  tree name = SSA_NAME_IDENTIFIER(value);
  const char *text = name ? IDENTIFIER_POINTER(name) : "<unknown>";
  bool write = gimple_call_internal_p(use, IFN_ASAN_POISON_USE);
  return runtime_call("dead_use",
                      {build_string_literal(strlen(text) + 1, text),
                       fold_convert(size_type_node, TYPE_SIZE_UNIT(TREE_TYPE(value))),
                       build_int_cst(integer_type_node, write)},
                      gimple_has_location(use) ? gimple_location(use) : fallback);
}

void report_uses(tree value, location_t where) {
  imm_use_iterator uses;
  use_operand_p operand;
  FOR_EACH_IMM_USE_FAST(operand, uses, value) {
    gimple *use = USE_STMT(operand);
    if (is_gimple_debug(use)) continue;
    if (gphi *merge = dyn_cast<gphi *>(use)) {
      edge link = gimple_phi_arg_edge(merge, PHI_ARG_INDEX_FROM_USE(operand));
      if (!(link->flags & EDGE_COMPLEX))
        gsi_insert_on_edge(link, dead_use_report(value, use, where));
    } else {
      insert_before(use, dead_use_report(value, use, where));
    }
  }
}

} // namespace

tree marked_variable(gimple *statement) {
  if (!gimple_call_internal_p(statement, IFN_ASAN_MARK)) return NULL_TREE;
  tree address = gimple_call_arg(statement, 1);
  if (TREE_CODE(address) != ADDR_EXPR || !VAR_P(TREE_OPERAND(address, 0))) return NULL_TREE;
  return TREE_OPERAND(address, 0);
}

bool ends_scope(gimple *statement) { return asan_mark_p(statement, ASAN_MARK_POISON); }

EndedScopes::EndedScopes(function *fn) : flow_(fn, ForwardFlow::some_path, apply_marks) {}

void EndedScopes::pass(gimple *statement) { apply_mark(statement, ended_); }

bool EndedScopes::may_include(tree object) const {
  return VAR_P(object) && bitmap_bit_p(ended_, static_cast<int>(DECL_UID(object)));
}

void remove_unobserved_scope_ends(function *fn) {
  auto_bitmap observed;
  find_observed_blocks(fn, observed);
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    if (!ends_scope(gsi_stmt(at)) || bitmap_bit_p(observed, gsi_bb(at)->index)) return true;
    for (gimple_stmt_iterator later = at; !gsi_end_p(later); gsi_next(&later))
      if (may_see_poison(gsi_stmt(later))) return true;
    return false;
  });
}

void remove_scope_marks(function *fn) {
  edit_statements(fn, [](gimple_stmt_iterator &at) {
    return !gimple_call_internal_p(gsi_stmt(at), IFN_ASAN_MARK) &&
           !gimple_call_internal_p(gsi_stmt(at), IFN_ASAN_POISON_USE);
  });
}

void lower_dead_values(function *fn, bool report) {
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    gimple *statement = gsi_stmt(at);
    if (!gimple_call_internal_p(statement, IFN_ASAN_POISON)) return true;
    tree value = gimple_call_lhs(statement);
    if (!value) return false;
    if (report) report_uses(value, gimple_location(statement));
    unlink_stmt_vdef(statement);
    gsi_replace(&at, gimple_build_assign(value, build_zero_cst(TREE_TYPE(value))), false);
    return true;
  });
  gsi_commit_edge_inserts();
}

} // namespace rettoken
