#include "gcc-plugin/lines/lines.h"

#include "common/hash.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/lines/source.h"

namespace rettoken {
namespace {

// Equal in all units that can call the function, and unlike that of a static one elsewhere.
uint64_t id_of(tree decl) {
  if (cgraph_node *node = cgraph_node::get(decl)) decl = node->ultimate_alias_target()->decl;
  std::string name = symbol_of(decl);
  if (!TREE_PUBLIC(decl)) name += " " + path_of(main_input_filename);
  return hash_add(HASH_START, name.data(), name.size()) | 1;
}

// The id of the function that the statement calls, if that may have a table; otherwise 0.
uint64_t callee_of(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || fndecl_built_in_p(callee) || is_opaque_function(callee)) return 0;
  return id_of(callee);
}

bool is_never_run(basic_block block) {
  gimple *first = gsi_stmt(gsi_start_nondebug_after_labels_bb(block));
  return first && gimple_call_builtin_p(first, BUILT_IN_UNREACHABLE);
}

// Adds the block's nodes, each but the last with the next as its successor.
void add_nodes(basic_block block, LineNode node, SourceLines *source, LineTable *table) {
  source->add_start(block, &node.lines);
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
    source->add_statement(gsi_stmt(at), &node.lines);
    node.callee = callee_of(gsi_stmt(at));
    if (!node.callee || stmt_ends_bb_p(gsi_stmt(at))) continue;
    size_t index = table->nodes.size();
    node.successors.push_back({index + 1, false});
    table->nodes.push_back(node);
    node = {};
    node.dominator = index;
  }
  source->add_end(block, &node.lines);
  table->nodes.push_back(node);
}

} // namespace

LineTable make_line_table(function *fn, const std::vector<basic_block> &counted) {
  // By the index of a block: its counter, and its first and last nodes.
  std::vector<std::optional<size_t>> counter(last_basic_block_for_fn(fn));
  std::vector<size_t> first(counter.size()), last(counter.size());
  for (size_t i = 0; i < counted.size(); i++) counter[counted[i]->index] = i;
  std::vector<int> order(n_basic_blocks_for_fn(fn));
  order.resize(pre_and_rev_post_order_compute_fn(fn, nullptr, order.data(), false));

  LineTable table;
  table.id = id_of(fn->decl);
  SourceLines source(fn, &table.scopes);
  for (int index : order) {
    basic_block block = BASIC_BLOCK_FOR_FN(fn, index);
    LineNode node;
    node.counter = counter[index];
    node.dominator = last[get_immediate_dominator(CDI_DOMINATORS, block)->index];
    first[index] = table.nodes.size();
    add_nodes(block, node, &source, &table);
    last[index] = table.nodes.size() - 1;
  }
  first[EXIT_BLOCK] = table.nodes.size();
  table.nodes.emplace_back();

  // Abnormal edges are left out. They lead from every call to every setjmp.
  for (int index : order)
    for (edge link : BASIC_BLOCK_FOR_FN(fn, index)->succs)
      if (!(link->flags & (EDGE_ABNORMAL | EDGE_FAKE)) &&
          (link->dest->index == EXIT_BLOCK || !is_never_run(link->dest)))
        table.nodes[last[index]].successors.push_back(
            {first[link->dest->index], (link->flags & EDGE_EH) != 0});
  return table;
}

} // namespace rettoken
