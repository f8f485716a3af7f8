// A hash of the unit's functions as they are when they get their counters, before any check. Builds
// whose hashes agree count the same edges in the same places, so the loader may switch among them.
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/coverage/coverage.h"

namespace rettoken {
namespace {

uint64_t hash;

void add(uint64_t value) { hash = (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15; }

// Of the operands only integers count. Strings hold dates and paths, which differ between builds.
void add_statement(gimple *statement) {
  add(gimple_code(statement) << 16 | statement->subcode);
  for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
    tree operand = gimple_op(statement, i);
    if (operand && TREE_CODE(operand) == INTEGER_CST) add(TREE_INT_CST_LOW(operand));
  }
}

} // namespace

void add_to_code_hash(function *fn) {
  add(htab_hash_string(symbol_of(fn->decl)));
  basic_block block;
  FOR_EACH_BB_FN(block, fn) {
    add(EDGE_COUNT(block->succs));
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (is_gimple_assign(gsi_stmt(at)) || gimple_code(gsi_stmt(at)) == GIMPLE_COND)
        add_statement(gsi_stmt(at));
  }
  add(settings.coverage + 2 * settings.compares + 4 * lists_permit(fn));
}

void finish_code_hash() { write_code_hash(hash); }

} // namespace rettoken
