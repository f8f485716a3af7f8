// Inserts the inline check of rettoken-abi.h before each access that needs one.
//
// A check is one asm statement that carries its cold half in a subsection. It adds no block to the
// control-flow graph and writes no memory, so it costs the optimisers little time and freedom.
#include "gcc-plugin/checks/checks.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/bounds/bounds.h"
#include "gcc-plugin/checks/probes.h"
#include "gcc-plugin/checks/redundancy.h"

namespace rettoken {
namespace {

// Whether an access that stays within a declared object could still meet poison.
bool may_hold_poison(tree object, const Access &access) {
  if (DECL_P(object) && unit_poisons_by_hand && !TREE_READONLY(object)) return true;
  return DECL_P(object) && !is_global_var(object) && access.may_follow_scope;
}

// Whether the statement calls a memory or string function of libc as a built-in. GCC might expand
// that in line or rewrite it, and the runtime's interceptor would then never check its ranges.
bool is_range_function(gimple *statement) {
  if (!gimple_call_builtin_p(statement, BUILT_IN_NORMAL)) return false;
  tree callee = gimple_call_fndecl(statement);
  static const std::set<std::string> names = {
      "bcmp",          "bcopy",        "bzero",        "index",         "memchr",
      "memcmp",        "memcpy",       "memmove",      "mempcpy",       "memset",
      "stpcpy",        "stpncpy",      "strcat",       "strchr",        "strcmp",
      "strcpy",        "strlen",       "strncat",      "strncmp",       "strncpy",
      "strnlen",       "strstr",       "__memcpy_chk", "__memmove_chk", "__mempcpy_chk",
      "__memset_chk",  "__stpcpy_chk", "__strcat_chk", "__strcpy_chk",  "__strncat_chk",
      "__strncpy_chk", "__stpncpy_chk"};
  return DECL_EXTERNAL(callee) && names.count(symbol_of(callee)) != 0;
}

void make_opaque(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  tree opaque = opaque_function(symbol_of(callee), TREE_TYPE(callee));
  DECL_PURE_P(opaque) = DECL_PURE_P(callee);
  gimple_call_set_fndecl(call, opaque);
  // GCC knew what the built-in reads and writes, so it left the call's own sets of those empty.
  gimple_call_reset_alias_info(call);
  update_stmt(call);
}

} // namespace

void add_checks(function *fn) {
  bool probes = settings.mode->checks != CHECKS_ASAN;
  Prober prober;
  for (const Needed &needed : accesses_to_check(fn)) {
    const Access &access = needed.access;
    tree offset =
        size_binop(PLUS_EXPR, access.index ? access.index : size_zero_node, size_int(access.low));
    ObjectCheck bounds = check_object_bounds(
        fn, {access.pointer, offset, access.high - access.low, access.write, access.where});
    gimple_seq steps = bounds.steps;
    if ((probes || access.unknown_to_gcc) &&
        (!bounds.object || may_hold_poison(bounds.object, access)))
      gimple_seq_add_seq(&steps, prober.check(needed));
    if (access.statement) {
      insert_before(access.statement, steps);
    } else {
      gimple_stmt_iterator end = gsi_last_bb(access.block);
      gsi_insert_seq_after(&end, steps, GSI_NEW_STMT);
    }
  }
  check_lanes(fn);
  check_extraction_targets(fn);
  check_libc_buffers(fn);
  if (!probes) return;
  for_each_statement(fn, [](gimple *statement) {
    if (is_range_function(statement)) make_opaque(as_a<gcall *>(statement));
  });
}

void count_checks(function *fn) {
  size_t count = 0;
  for_each_statement(fn, [&](gimple *statement) {
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    std::string name = callee && is_opaque_function(callee) ? symbol_of(callee) : "";
    if (probed_byte(statement) || comparison_of(statement) || name == "__rettoken_read" ||
        name == "__rettoken_write" || gimple_call_internal_p(statement, IFN_ASAN_CHECK))
      count++;
  });
  if (count) write_check_count(fn, count);
}

void keep_callers_visible(function *fn) {
  for_each_statement(fn, [](gimple *statement) {
    gcall *call = dyn_cast<gcall *>(statement);
    tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;
    if (!callee || must_tail_call(call)) return;
    if (fndecl_built_in_p(callee) || is_opaque_function(callee) ||
        DECL_IS_OPERATOR_DELETE_P(callee) || DECL_IS_OPERATOR_NEW_P(callee) ||
        (DECL_EXTERNAL(callee) && DECL_IN_SYSTEM_HEADER(callee)))
      gimple_call_set_tail(call, false);
  });
}

} // namespace rettoken
