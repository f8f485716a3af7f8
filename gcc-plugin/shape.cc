// A hash of the unit's functions as they are when they get their counters, before any check. Builds
// whose hashes agree count the same edges in the same places, so the loader may switch among them.
#include "coverage.h"
#include "plugin.h"

namespace rettoken {
namespace {

uint64_t shape;

void add(uint64_t value) { shape = (shape ^ shape >> 29 ^ value) * 0x9e3779b97f4a7c15; }

// Strings are left out: they hold dates and paths.
void add_statement(gimple *statement) {
  add(gimple_code(statement) << 16 | statement->subcode);
  for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
    tree operand = gimple_op(statement, i);
    if (operand && TREE_CODE(operand) == INTEGER_CST) add(TREE_INT_CST_LOW(operand));
  }
}

} // namespace

void add_to_shape(function *fn) {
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

void write_shape() {
  write_assembly(format("\t.pushsection " RETTOKEN_SHAPE_SECTION ",\"aR\",@progbits\n"
                        "\t.quad %#lx\n\t.popsection\n",
                        shape));
}

} // namespace rettoken
