// There are hundreds of these built-ins, and each release of GCC adds some. So a family is known by
// the start of its name, and the sizes come from the types of the arguments.
#include "gcc-plugin/arch/x86_64/intrinsics.h"

namespace rettoken {
namespace {

bool is_of(const char *name, std::initializer_list<const char *> families) {
  return std::any_of(families.begin(), families.end(),
                     [&](const char *family) { return startswith(name, family); });
}

HOST_WIDE_INT size_of(tree value) { return int_size_in_bytes(TREE_TYPE(value)); }

HOST_WIDE_INT lanes_of(tree vector) {
  return static_cast<HOST_WIDE_INT>(TYPE_VECTOR_SUBPARTS(TREE_TYPE(vector)).to_constant());
}

IntrinsicAccess masked(tree pointer, bool write, tree vector, tree mask) {
  return {pointer, write, size_of(vector) / lanes_of(vector), lanes_of(vector), mask};
}

IntrinsicAccess indexed(IntrinsicAccess access, tree indices, tree scale) {
  access.lanes = std::min(access.lanes, lanes_of(indices));
  access.indices = indices;
  access.scale = scale;
  return access;
}

// The calls whose arguments are a pointer, a vector, and a mask of bits.
std::optional<IntrinsicAccess> with_bit_mask(const char *name, tree pointer, tree vector,
                                             tree mask) {
  bool narrows = startswith(name, "pmov") && strstr(name, "mem_mask");
  bool write = narrows || strstr(name, "store");
  if (!write && !strstr(name, "load")) return std::nullopt;
  IntrinsicAccess access = masked(pointer, write, vector, mask);
  access.packed = is_of(name, {"compress", "expand"});
  if (is_of(name,
            {"loadss", "loadsd", "loadsh", "loadsbf", "storess", "storesd", "storesh", "storesbf"}))
    access.lanes = 1;
  // In pmovqb512mem_mask and its kin, the letter before the width is the size that is stored.
  if (narrows) {
    char letter = name[strcspn(name, "0123456789") - 1];
    access.lane_size = letter == 'b' ? 1 : letter == 'w' ? 2 : 4;
  }
  return access;
}

// The calls that touch all of what each of their pointers points to.
std::vector<IntrinsicAccess> unmasked(const char *name, gcall *call) {
  bool reads = is_of(name, {"load", "lddqu", "movntdqa", "vbroadcast", "vbcstne", "vcvtne"});
  bool writes = !reads && is_of(name, {"store", "movnt", "directstore", "addcarryx", "sbb_",
                                       "rdrand", "rdseed", "rdtscp", "2intersect"});
  if (!reads && !writes) return {};
  // These are declared with a pointer to one element, but move a whole vector.
  bool moves_vector =
      is_of(name, {"loadu", "loaddqu", "lddqu", "storeu", "storedqu", "movntps", "movntpd"});
  tree type = TREE_TYPE(gimple_call_fndecl(call)), parameter = TYPE_ARG_TYPES(type);
  std::vector<IntrinsicAccess> accesses;
  for (unsigned i = 0; parameter && i < gimple_call_num_args(call);
       i++, parameter = TREE_CHAIN(parameter)) {
    if (!POINTER_TYPE_P(TREE_VALUE(parameter))) continue;
    tree moved = !moves_vector ? TREE_TYPE(TREE_VALUE(parameter))
                 : reads       ? TREE_TYPE(type)
                               : TREE_TYPE(gimple_call_arg(call, 1));
    if (int_size_in_bytes(moved) > 0)
      accesses.push_back({gimple_call_arg(call, i), writes, int_size_in_bytes(moved)});
  }
  return accesses;
}

} // namespace

std::vector<IntrinsicAccess> intrinsic_accesses(gimple *statement) {
  gcall *call = dyn_cast<gcall *>(statement);
  tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;
  static const char prefix[] = "__builtin_ia32_";
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_MD) ||
      !startswith(IDENTIFIER_POINTER(DECL_NAME(callee)), prefix))
    return {};
  const char *name = IDENTIFIER_POINTER(DECL_NAME(callee)) + strlen(prefix);
  std::string shape; // a letter for each argument: pointer, vector or integer
  std::vector<tree> given;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    given.push_back(gimple_call_arg(call, i));
    tree type = TREE_TYPE(given[i]);
    shape += POINTER_TYPE_P(type) ? 'p' : VECTOR_TYPE_P(type) ? 'v' : 'i';
  }

  if (startswith(name, "gather") && (shape == "vpvvi" || shape == "vpvii"))
    return {indexed(masked(given[1], false, given[0], given[3]), given[2], given[4])};
  if (startswith(name, "scatter") && shape == "pivvi")
    return {indexed(masked(given[0], true, given[3], given[1]), given[2], given[4])};
  if (startswith(name, "maskmov") && shape == "vvp")
    return {masked(given[2], true, given[1], given[1])};
  if (is_of(name, {"maskload", "maskstore"}) && startswith(shape.c_str(), "pv"))
    return {masked(given[0], startswith(name, "maskstore"), given[1], given[1])};
  if (shape == "pvi") {
    auto access = with_bit_mask(name, given[0], given[1], given[2]);
    if (access) return {*access};
    return {};
  }
  if (startswith(name, "movdir64b") && shape == "pp")
    return {{given[1], false, 64}, {given[0], true, 64}};
  if (is_of(name, {"fxsave", "fxrstor"}) && shape == "p")
    return {{given[0], startswith(name, "fxsave"), 512}};
  return unmasked(name, call);
}

} // namespace rettoken
