// What the ignore list names gets the attributes that would exempt it in the source, so no other
// pass need know of the list.
#include "gcc-plugin/base/ignorelist.h"

#include "gcc-plugin/base/special_cases.h"
#include "gcc-plugin/base/statements.h"

#include "opts.h"
#include "varasm.h"

namespace rettoken {
namespace {

using Names = std::vector<SpecialCases::Name>;

SpecialCases ignored, coverage_allowed, coverage_ignored;

// A file goes by the name that the compiler opened it under, with or without a leading "./".
void add_file(Names *names, const char *kind, const char *file) {
  if (!file) return;
  names->emplace_back(kind, file);
  if (startswith(file, "./")) names->emplace_back(kind, file + 2);
}

// GCC names a copy of a function NAME.constprop.0, and a static in a C function NAME.0.
std::string symbol_in_source(tree decl) {
  std::string symbol = symbol_of(decl);
  return symbol.substr(0, symbol.find('.'));
}

Names places_of(tree decl) {
  Names names;
  add_file(&names, "src", DECL_SOURCE_FILE(decl));
  add_file(&names, "mainfile", main_input_filename);
  return names;
}

void add_attribute(tree decl, const char *name, tree value) {
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), value, DECL_ATTRIBUTES(decl));
}

// The SANITIZE_ flags of the sections that list the function.
unsigned HOST_WIDE_INT ignored_checks(tree decl) {
  Names names = places_of(decl);
  names.emplace_back("fun", symbol_in_source(decl));
  unsigned HOST_WIDE_INT flags = 0;
  for (const auto *option = sanitizer_opts; option->name; option++) {
    bool is_other_asan = startswith(option->name, "kernel-") || !strcmp(option->name, "all");
    if (!is_other_asan && (option->flag & flag_sanitize) && ignored.lists(option->name, names))
      flags |= option->flag;
  }
  // These two sections have only Clang's names.
  if (ignored.lists("array-bounds", names)) flags |= SANITIZE_BOUNDS;
  if (ignored.lists("integer", names))
    flags |= SANITIZE_SHIFT | SANITIZE_DIVIDE | SANITIZE_SI_OVERFLOW;
  return flags;
}

// The front ends add some of UBSan's checks as they parse, before a function has its mangled name.
// This is the flag of such a check, or 0 for any other statement.
unsigned HOST_WIDE_INT early_check(gimple *statement) {
  if (gimple_call_internal_p(statement, IFN_UBSAN_BOUNDS)) return SANITIZE_BOUNDS;
  if (gimple_call_internal_p(statement, IFN_UBSAN_VPTR)) return SANITIZE_VPTR;
  if (gimple_call_internal_p(statement, IFN_UBSAN_NULL)) return SANITIZE_NULL | SANITIZE_ALIGNMENT;
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL)) return 0;
  switch (DECL_FUNCTION_CODE(callee)) {
  case BUILT_IN_UBSAN_HANDLE_SHIFT_OUT_OF_BOUNDS:
  case BUILT_IN_UBSAN_HANDLE_SHIFT_OUT_OF_BOUNDS_ABORT: return SANITIZE_SHIFT;
  case BUILT_IN_UBSAN_HANDLE_DIVREM_OVERFLOW:
  case BUILT_IN_UBSAN_HANDLE_DIVREM_OVERFLOW_ABORT: return SANITIZE_DIVIDE | SANITIZE_FLOAT_DIVIDE;
  case BUILT_IN_UBSAN_HANDLE_VLA_BOUND_NOT_POSITIVE:
  case BUILT_IN_UBSAN_HANDLE_VLA_BOUND_NOT_POSITIVE_ABORT: return SANITIZE_VLA;
  case BUILT_IN_UBSAN_HANDLE_FLOAT_CAST_OVERFLOW:
  case BUILT_IN_UBSAN_HANDLE_FLOAT_CAST_OVERFLOW_ABORT: return SANITIZE_FLOAT_CAST;
  default: return 0;
  }
}

bool global_is_ignored(tree decl) {
  if (DECL_ARTIFICIAL(decl) || !DECL_NAME(decl) || DECL_HARD_REGISTER(decl)) return false;
  Names names = DECL_EXTERNAL(decl) ? Names() : places_of(decl);
  std::string symbol = symbol_in_source(decl);
  names.emplace_back("global", symbol);
  // Clang names a static in a C function FUNCTION.NAME.
  if (tree owner = decl_function_context(decl))
    names.emplace_back("global", symbol_in_source(owner) + "." + symbol);
  tree type = TYPE_MAIN_VARIANT(strip_array_types(TREE_TYPE(decl)));
  if (tree name = RECORD_OR_UNION_TYPE_P(type) ? TYPE_NAME(type) : NULL_TREE) {
    std::string text =
        DECL_P(name) ? lang_hooks.decl_printable_name(name, 1) : IDENTIFIER_POINTER(name);
    for (const char *keyword : {"", "struct ", "union "})
      names.emplace_back("type", keyword + text);
  }
  return ignored.lists("address", names);
}

tree exempt_global_from_bounds(tree *operand, int *, void *) {
  static std::set<unsigned> seen; // by DECL_UID
  tree decl = *operand;
  if (VAR_P(decl) && is_global_var(decl) && seen.insert(DECL_UID(decl)).second &&
      global_is_ignored(decl))
    add_attribute(decl, "rettoken_no_bounds", NULL_TREE);
  return NULL_TREE;
}

tree remove_early_check(gimple_stmt_iterator *at, bool *, walk_stmt_info *) {
  unsigned HOST_WIDE_INT check = early_check(gsi_stmt(*at)) & flag_sanitize;
  if (check && !sanitize_flags_p(check)) gsi_replace(at, gimple_build_nop(), false);
  return NULL_TREE;
}

// The first pass to see each function.
struct IgnorePass : gimple_opt_pass {
  IgnorePass()
      : gimple_opt_pass({GIMPLE_PASS, "*rettoken_ignore", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0},
                        g) {}

  unsigned execute(function *fn) override {
    // GCC drops this flag while it builds the constructor that registers the globals.
    if (!(flag_sanitize & SANITIZE_ADDRESS)) return 0;
    unsigned HOST_WIDE_INT flags = ignored_checks(fn->decl);
    if (flags) {
      if (tree old = lookup_attribute("no_sanitize", DECL_ATTRIBUTES(fn->decl)))
        flags |= tree_to_uhwi(TREE_VALUE(old));
      add_attribute(fn->decl, "no_sanitize", build_int_cstu(uint64_type_node, flags));
    }
    walk_stmt_info walk = {};
    gimple_seq body = gimple_body(fn->decl);
    walk_gimple_seq_mod(&body, flags ? remove_early_check : nullptr, exempt_global_from_bounds,
                        &walk);
    gimple_set_body(fn->decl, body);
    return 0;
  }
};

// Neither GCC nor the plugin pads a variable whose section the source has chosen. So each ignored
// global gets the section that -fdata-sections would give it, as if by an attribute.
void leave_globals_unpadded(void *, void *) {
  varpool_node *node;
  FOR_EACH_DEFINED_VARIABLE(node) {
    tree decl = node->decl;
    if (node->alias || (DECL_COMMON(decl) && TREE_PUBLIC(decl)) || !global_is_ignored(decl))
      continue;
    if (!node->get_section()) {
      resolve_unique_section(decl, compute_reloc_for_var(decl), 1);
      // A variable named `ro` must not end up in .data.rel.ro.
      std::string section = DECL_SECTION_NAME(decl);
      size_t stem = section.rfind(symbol_of(decl));
      if (stem != std::string::npos) node->set_section(section.insert(stem, "ignored_").c_str());
    }
    node->implicit_section = false;
    const char *name = node->get_section();
    add_attribute(decl, "section",
                  build_tree_list(NULL_TREE, build_string(strlen(name) + 1, name)));
  }
}

void start_ignoring() {
  register_pass_info pass = {new IgnorePass, "omplower", 1, PASS_POS_INSERT_BEFORE};
  register_callback("rettoken", PLUGIN_PASS_MANAGER_SETUP, nullptr, &pass);
  register_callback("rettoken", PLUGIN_ALL_IPA_PASSES_START, leave_globals_unpadded, nullptr);
}

} // namespace

bool add_clang_list(ClangList list, const char *path, const std::vector<std::string> &lines) {
  if (list == ClangList::coverage_allow) return coverage_allowed.add(path, lines);
  if (list == ClangList::coverage_ignore) return coverage_ignored.add(path, lines);
  // What reaches the link-time optimiser was compiled without the plugin.
  if (!ignored.was_given() && strcmp(lang_hooks.name, "GNU GIMPLE") != 0) start_ignoring();
  return ignored.add(path, lines);
}

// As in Clang, src: here means the unit's main file, and an allow list must name both it and the
// function.
bool clang_lists_permit_coverage(tree function_decl) {
  if (!coverage_allowed.was_given() && !coverage_ignored.was_given()) return true;
  Names file, function = {{"fun", symbol_in_source(function_decl)}};
  add_file(&file, "src", main_input_filename);
  for (const Names &names : {file, function})
    if (coverage_ignored.lists("coverage", names) ||
        (coverage_allowed.was_given() && !coverage_allowed.lists("coverage", names)))
      return false;
  return true;
}

std::string clang_lists_as_text() {
  return ignored.text() + "\n" + coverage_allowed.text() + "\n" + coverage_ignored.text();
}

} // namespace rettoken
