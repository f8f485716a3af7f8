// By the time that code gets its counters, GCC has inlined, moved and removed much of it. With -g
// it leaves a *statement marker* where each statement of the source began, and that stays in place.
// So markers are the first source of lines, and the statements themselves the second.
#include "gcc-plugin/lines/source.h"

#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/lines/code_lines.h"

// These must follow GCC's other headers.
#include "file-prefix-map.h"
#include "toplev.h"

namespace rettoken {
namespace {

bool is_lambda(tree decl) { return DECL_LAMBDA_FUNCTION_P(decl); }

// The name without its scope, as the source has it.
std::string plain_name(tree decl) {
  bool is_function = TREE_CODE(decl) == FUNCTION_DECL;
  if (is_function && is_lambda(decl)) return "lambda";
  if (is_function && (DECL_CXX_CONSTRUCTOR_P(decl) || DECL_CXX_DESTRUCTOR_P(decl)) &&
      TYPE_IDENTIFIER(DECL_CONTEXT(decl)))
    return (DECL_CXX_DESTRUCTOR_P(decl) ? "~" : "") +
           std::string(IDENTIFIER_POINTER(TYPE_IDENTIFIER(DECL_CONTEXT(decl))));
  if (!DECL_NAME(decl) || IDENTIFIER_ANON_P(DECL_NAME(decl))) return "";
  const char *name = IDENTIFIER_POINTER(DECL_NAME(decl));
  return startswith(name, "__conv_op") ? "conversion" : name;
}

// With its namespaces and classes, but no template arguments, so that all instances of a template
// are one function. The front end's printer is avoided: it may instantiate and mangle.
std::string qualified_name(tree decl) {
  std::string name = plain_name(decl);
  for (tree outer = DECL_CONTEXT(decl); outer;) {
    if (TYPE_P(outer)) outer = TYPE_NAME(outer);
    if (!outer || !DECL_P(outer) || TREE_CODE(outer) == TRANSLATION_UNIT_DECL) break;
    std::string part = plain_name(outer);
    if (!part.empty() && part != "::") name.insert(0, part + "::");
    outer = DECL_CONTEXT(outer);
  }
  return name;
}

// The function that the source defines, of which this may be a clone or a part.
tree source_function(tree decl) {
  while (DECL_ABSTRACT_ORIGIN(decl) && DECL_ABSTRACT_ORIGIN(decl) != decl)
    decl = DECL_ABSTRACT_ORIGIN(decl);
  return decl;
}

// The block that holds the innermost inlined function around `block`, or null.
tree inlined_body(tree block) {
  for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block)) {
    tree origin = inlined_function_outer_scope_p(block) ? block_ultimate_origin(block) : NULL_TREE;
    if (origin && TREE_CODE(origin) == FUNCTION_DECL) return block;
  }
  return NULL_TREE;
}

Place place_of(location_t where) {
  expanded_location place = expand_location(where);
  return {inlined_body(LOCATION_BLOCK(where)), place.file, place.line};
}

} // namespace

std::string path_of(const char *file) {
  std::string path = IS_ABSOLUTE_PATH(file) ? file : get_src_pwd() + std::string("/") + file;
  return remap_debug_filename(path.c_str());
}

SourceLines::SourceLines(function *fn, std::vector<LineScope> *scopes) : fn_(fn), scopes_(scopes) {
  for_each_statement(fn, [&](gimple *statement) {
    if (gimple_debug_begin_stmt_p(statement)) marked_.insert(place_of(gimple_location(statement)));
    if (gswitch *choice = dyn_cast<gswitch *>(statement)) note_cases(choice);
  });
}

// Of the labels that lead to one block only the first is listed, since the counters cannot tell
// them apart.
void SourceLines::note_cases(gswitch *choice) {
  for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++) {
    location_t where = EXPR_LOCATION(gimple_switch_label(choice, i));
    if (LOCATION_LOCUS(where) <= BUILTINS_LOCATION) continue;
    Case label = {where, gimple_block(choice)};
    Case &first = cases_.emplace(gimple_switch_label_bb(fn_, choice, i), label).first->second;
    if (LOCATION_LINE(where) < LOCATION_LINE(first.where)) first = label;
  }
}

void SourceLines::add_start(basic_block block, std::vector<SourceLine> *lines) {
  if (block == single_succ(ENTRY_BLOCK_PTR_FOR_FN(fn_))) {
    tree decl = source_function(fn_->decl);
    add_line(DECL_SOURCE_LOCATION(decl), decl, lines);
  }
  if (auto label = cases_.find(block); label != cases_.end())
    add_inlined(label->second.where, label->second.block, lines);
  if (single_pred_p(block) && !single_succ_p(single_pred(block)))
    add_unless_marked(single_pred_edge(block)->goto_locus, lines);
}

// GCC may compute a value before it knows that the value is needed. It never does so with a call, a
// store or a branch. A return may stand for several.
void SourceLines::add_statement(gimple *statement, std::vector<SourceLine> *lines) {
  location_t where = gimple_location(statement);
  if (is_bookkeeping(statement)) return;
  if (gimple_code(statement) == GIMPLE_RETURN ||
      (is_gimple_assign(statement) && !gimple_vdef(statement))) {
    add_unless_marked(where, lines);
  } else if (gimple_code(statement) == GIMPLE_COND || gimple_code(statement) == GIMPLE_SWITCH) {
    // The loader takes a node's last line for that of its branch.
    std::vector<SourceLine> own;
    add_inlined(where, LOCATION_BLOCK(where), &own);
    add_inlined(where, LOCATION_BLOCK(where), lines);
    if (!own.empty() && own.back() != lines->back()) lines->push_back(own.back());
  } else {
    add_inlined(where, LOCATION_BLOCK(where), lines);
  }
}

// Of a statement such as `return 0;` or `break;`, all that is left may be an edge, or the value
// that a PHI node takes from that edge.
void SourceLines::add_end(basic_block block, std::vector<SourceLine> *lines) {
  if (!single_succ_p(block)) return;
  edge link = single_succ_edge(block);
  if (link->dest->index == EXIT_BLOCK) return;
  for (gphi_iterator at = gsi_start_phis(link->dest); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi())))
      add_unless_marked(gimple_phi_arg_location_from_edge(at.phi(), link), lines);
  add_unless_marked(link->goto_locus, lines);
}

void SourceLines::add_unless_marked(location_t where, std::vector<SourceLine> *lines) {
  if (!marked_.count(place_of(where))) add_inlined(where, LOCATION_BLOCK(where), lines);
}

// Inlined code stands for the calls that it came through as well.
void SourceLines::add_inlined(location_t where, tree block, std::vector<SourceLine> *lines) {
  if (LOCATION_LOCUS(where) <= BUILTINS_LOCATION) return;
  tree body = inlined_body(block);
  if (body) add_inlined(BLOCK_SOURCE_LOCATION(body), BLOCK_SUPERCONTEXT(body), lines);
  add_line(where, source_function(body ? block_ultimate_origin(body) : fn_->decl), lines);
}

void SourceLines::add_line(location_t where, tree decl, std::vector<SourceLine> *lines) {
  expanded_location place = expand_location(where);
  expanded_location home = expand_location(DECL_SOURCE_LOCATION(decl));
  bool is_implicit = DECL_ARTIFICIAL(decl) && !is_lambda(decl);
  if (!place.file || !place.line || !home.file || !home.line || place.sysp || home.sysp) return;
  if (place.line == home.line ? is_implicit : !line_has_code(place)) return;
  auto [known, is_new] = scope_index_.emplace(std::pair(decl, place.file), scopes_->size());
  if (is_new)
    scopes_->push_back({is_implicit ? "" : qualified_name(decl), path_of(home.file),
                        path_of(place.file), home.line});
  SourceLine line(known->second, place.line);
  if (std::find(lines->begin(), lines->end(), line) == lines->end()) lines->push_back(line);
}

} // namespace rettoken
