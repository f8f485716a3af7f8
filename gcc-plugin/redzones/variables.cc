// The redzones that GCC does not give: on the left of globals, and on both sides of thread-local
// variables and of COMDAT ones, such as C++'s inline variables and the statics of templates.
//
// Such a variable is put in a section of its own, as by -fdata-sections. GCC's hooks for opening a
// section and for ending a variable then give the two places for padding. The symbol keeps its
// size, and the list for the runtime names this unit's copy, in that copy's COMDAT group. So
// whichever copy a linker picks, only our own padding is ever poisoned.
#include "gcc-plugin/arch/x86_64/variables.h"

#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/redzones/redzones.h"

#include "varasm.h"

namespace rettoken {
namespace {

const HOST_WIDE_INT redzone = 32, largest_alignment = 4096;

std::set<unsigned> wanted; // by DECL_UID
std::vector<PaddedVariable> padded;
bool awaits_right_side; // the last of those does

void (*gcc_named_section)(const char *, unsigned, tree);
void (*gcc_decl_end)();

bool wants_padding(varpool_node *node) {
  tree decl = node->decl;
  // Only through a pointer or an index can an access leave its variable.
  if (!AGGREGATE_TYPE_P(TREE_TYPE(decl)) && !TREE_ADDRESSABLE(decl)) return false;
  // A library's initial-exec variables must fit in a small reserve, or dlopen fails.
  if (DECL_THREAD_LOCAL_P(decl) && flag_shlib && DECL_TLS_MODEL(decl) >= TLS_MODEL_INITIAL_EXEC)
    return false;
  return !node->alias && !DECL_EXTERNAL(decl) && !DECL_ARTIFICIAL(decl) && DECL_NAME(decl) &&
         !DECL_HARD_REGISTER(decl) && !(DECL_COMMON(decl) && TREE_PUBLIC(decl)) &&
         !TREE_ASM_WRITTEN(decl) && (!node->get_section() || node->implicit_section) &&
         !lookup_attribute("noinit", DECL_ATTRIBUTES(decl)) &&
         !lookup_attribute("persistent", DECL_ATTRIBUTES(decl)) &&
         ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(decl))) &&
         tree_fits_shwi_p(DECL_SIZE_UNIT(decl)) && !integer_zerop(DECL_SIZE_UNIT(decl)) &&
         DECL_ALIGN_UNIT(decl) <= largest_alignment;
}

// GCC names the section after the variable. For `ro` or `str1`, that could give a name which means
// something to the linker, such as .data.rel.ro.
void give_own_section(tree decl) {
  resolve_unique_section(decl, compute_reloc_for_var(decl), 1);
  std::string name = DECL_SECTION_NAME(decl);
  size_t stem = name.rfind(symbol_of(decl));
  if (stem != std::string::npos) set_decl_section_name(decl, name.insert(stem, "padded_").c_str());
}

std::string place_of(tree decl) {
  expanded_location place = expand_location(DECL_SOURCE_LOCATION(decl));
  return place.file ? format("%s:%d:%d", place.file, place.line, place.column) : "";
}

void on_named_section(const char *name, unsigned flags, tree decl) {
  gcc_named_section(name, flags, decl);
  if (!decl || !VAR_P(decl) || !TREE_ASM_WRITTEN(decl) || (flags & SECTION_MERGE) ||
      !wanted.erase(DECL_UID(decl)))
    return;
  PaddedVariable variable;
  variable.symbol = symbol_of(decl);
  if (tree group = DECL_COMDAT_GROUP(decl))
    variable.group = targetm.strip_name_encoding(IDENTIFIER_POINTER(group));
  variable.name = IDENTIFIER_POINTER(DECL_NAME(decl));
  variable.place = place_of(decl);
  variable.size = tree_to_shwi(DECL_SIZE_UNIT(decl));
  variable.is_thread_local = DECL_THREAD_LOCAL_P(decl);
  variable.left = redzone;
  awaits_right_side = !((flag_sanitize & SANITIZE_ADDRESS) && asan_protect_global(decl));
  write_padding(redzone, std::max<HOST_WIDE_INT>(DECL_ALIGN_UNIT(decl), 8));
  padded.push_back(variable);
}

void on_decl_end() {
  gcc_decl_end();
  if (!awaits_right_side) return;
  awaits_right_side = false;
  PaddedVariable &variable = padded.back();
  variable.right = ROUND_UP(variable.size, 8) - variable.size + redzone;
  write_padding(variable.right, 1);
}

} // namespace

void pad_variables() {
  if (!param_asan_globals) return;
  varpool_node *node;
  FOR_EACH_DEFINED_VARIABLE(node) {
    if (!wants_padding(node)) continue;
    if (!node->get_section()) give_own_section(node->decl);
    wanted.insert(DECL_UID(node->decl));
  }
  gcc_named_section = targetm.asm_out.named_section;
  gcc_decl_end = targetm.asm_out.decl_end;
  targetm.asm_out.named_section = on_named_section;
  targetm.asm_out.decl_end = on_decl_end;
}

void finish_padded_variables() { write_padded_variables(padded); }

} // namespace rettoken
