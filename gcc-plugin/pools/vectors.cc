// libstdc++ tells the sanitizer of each change to a vector's size, if a macro is defined. Code that
// does not tell may grow the same vectors, so each function that does gets a mark, by which the
// runtime knows whom to trust.
#include "gcc-plugin/pools/pools.h"

#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "opts.h"
#include "toplev.h"

namespace rettoken {
namespace {

// GCC lowers all of a unit's functions before it writes out any.
bool annotates, grows_vectors;

bool is_in_vector_header(tree decl) {
  const char *file = DECL_SOURCE_FILE(decl);
  return file && DECL_NAME(decl) &&
         (strstr(file, "bits/stl_vector.h") || strstr(file, "bits/vector.tcc"));
}

bool can_grow(const std::string &name) {
  for (const char *part : {"push_back", "emplace", "insert", "append", "_assign", "operator="})
    if (name.find(part) != std::string::npos) return name != "_M_move_assign";
  return false;
}

tree redirect(gimple_stmt_iterator *at, bool *, walk_stmt_info *) {
  gimple *call = gsi_stmt(*at);
  tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
  if (!callee || !DECL_NAME(callee) || gimple_call_num_args(call) != 4 ||
      !id_equal(DECL_NAME(callee), "__sanitizer_annotate_contiguous_container"))
    return NULL_TREE;
  std::vector<tree> arguments(gimple_call_arg_ptr(call, 0), gimple_call_arg_ptr(call, 0) + 4);
  gimple_call_set_fndecl(call,
                         gimple_call_fndecl(runtime_call("vector", arguments, UNKNOWN_LOCATION)));
  annotates = true;
  return NULL_TREE;
}

} // namespace

bool wants_vector_annotations() {
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if ((option.opt_index == OPT_D || option.opt_index == OPT_U) &&
        startswith(option.arg, "_GLIBCXX_SANITIZE_VECTOR"))
      return false;
  }
  return lang_GNU_CXX();
}

void redirect_vector_annotation(function *fn) {
  if (!is_in_vector_header(fn->decl)) return;
  std::string name = IDENTIFIER_POINTER(DECL_NAME(fn->decl));
  grows_vectors |= can_grow(name);
  if (name != "_S_adjust") return;
  walk_stmt_info info = {};
  walk_gimple_seq(gimple_body(fn->decl), redirect, nullptr, &info);
}

void mark_if_annotated(function *fn) {
  // A program may count on what lies in a section of its own.
  if (settings.mode->checks != CHECKS_NONE && (annotates || !grows_vectors) &&
      !lookup_attribute("section", DECL_ATTRIBUTES(fn->decl)))
    write_function_mark(fn);
}

} // namespace rettoken
