// Under ASan, a no_sanitize function may use memory that the program has poisoned, as when a pool
// keeps its free list in idle items. A token stands in that memory's place, so such a function gets
// probes too. They report nothing: the runtime only puts the contents back.
#include "gcc-plugin/pools/pools.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/checks/accesses.h"

namespace rettoken {
namespace {

const HOST_WIDE_INT widest_probed = 32;

void add_probe(tree address, HOST_WIDE_INT offset, location_t where, gimple_seq *steps) {
  gimple_seq_add_stmt(steps, token_check(byte_at(address, offset), RETTOKEN_ACCESS_EXEMPT, where));
}

void add_call(tree start, tree size, location_t where, gimple_seq *steps) {
  start = value_of(start, steps);
  size = value_of(fold_convert(size_type_node, size), steps);
  gimple_seq_add_stmt(steps, runtime_call("reveal", {start, size}, where));
}

void reveal(const Access &access, gimple_seq *steps) {
  tree address = access.pointer;
  if (access.index) address = fold_build_pointer_plus(address, access.index);
  HOST_WIDE_INT size = access.high - access.low;
  if (size > widest_probed) {
    add_call(fold_build_pointer_plus_hwi(address, access.low), size_int(size), access.where, steps);
    return;
  }
  address = address_of_bytes(address, steps);
  // The last byte of each word is probed first, since the start of a word may be good.
  add_probe(address, access.high - 1, access.where, steps);
  if (!access.straddles && size <= 8) return;
  for (HOST_WIDE_INT offset = access.low; offset < access.high - 1; offset += 8)
    add_probe(address, offset, access.where, steps);
}

// GCC expands these in line where their size is constant, so that ASan never sees them.
void reveal_built_in(gimple *call, gimple_seq *steps) {
  bool fills = gimple_call_builtin_p(call, BUILT_IN_MEMSET);
  if (!fills && !gimple_call_builtin_p(call, BUILT_IN_MEMCPY) &&
      !gimple_call_builtin_p(call, BUILT_IN_MEMMOVE) &&
      !gimple_call_builtin_p(call, BUILT_IN_MEMCMP))
    return;
  for (unsigned i = 0; i < (fills ? 1 : 2); i++)
    add_call(gimple_call_arg(call, i), gimple_call_arg(call, 2), gimple_location(call), steps);
}

} // namespace

void reveal_poisoned_contents(function *fn) {
  EndedScopes ended(fn);
  std::vector<Access> accesses;
  for_each_statement(fn, [&](gimple *statement) {
    gimple_seq steps = nullptr;
    accesses.clear();
    collect_accesses(statement, ended, &accesses);
    for (const Access &access : accesses) reveal(access, &steps);
    reveal_built_in(statement, &steps);
    if (steps) insert_before(statement, steps);
  });
}

} // namespace rettoken
