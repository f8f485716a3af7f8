#include "gcc-plugin/checks/accesses.h"

#include "gcc-plugin/arch/x86_64/intrinsics.h"
#include "gcc-plugin/arch/x86_64/machine.h"
#include "gcc-plugin/arch/x86_64/templates.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/checks/library.h"

namespace rettoken {
namespace {

// Whether `access`, which is relative to the declaration or literal `object`, needs no check.
bool provably_safe(tree object, const Access &access, const EndedScopes &ended) {
  if (VAR_P(object) && DECL_HARD_REGISTER(object)) return true;
  // The size of a common symbol's declaration includes its redzone, so that of its type is used.
  bool by_type = !DECL_P(object) || (VAR_P(object) && DECL_COMMON(object));
  tree size = by_type ? TYPE_SIZE_UNIT(TREE_TYPE(object)) : DECL_SIZE_UNIT(object);
  if (!size || !tree_fits_shwi_p(size) || ended.may_include(object)) return false;
  // Another unit may define a smaller object than this one declares. Scalars of under 8 bytes are
  // trusted all the same: their word has the mark in its padding, so each check would take the slow
  // path.
  if (VAR_P(object) && DECL_EXTERNAL(object) &&
      (AGGREGATE_TYPE_P(TREE_TYPE(object)) || tree_to_shwi(size) >= 8))
    return false;
  unsigned HOST_WIDE_INT reach = access.index ? upper_bound(access.index) : 0;
  return reach != unbounded && access.low >= 0 &&
         access.high + static_cast<HOST_WIDE_INT>(reach) <= tree_to_shwi(size);
}

// Whether the access reads or writes a thread's own variable in glibc, as `errno` and `isalpha` do.
bool is_to_libc_variable(const Access &access) {
  static const std::map<std::string, HOST_WIDE_INT> sizes = {{"__errno_location", 4},
                                                             {"__ctype_b_loc", 8},
                                                             {"__ctype_tolower_loc", 8},
                                                             {"__ctype_toupper_loc", 8}};
  if (TREE_CODE(access.pointer) != SSA_NAME || access.index || access.low != 0) return false;
  gcall *call = dyn_cast<gcall *>(SSA_NAME_DEF_STMT(access.pointer));
  tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;
  if (!callee || !DECL_EXTERNAL(callee) || !TREE_READONLY(callee)) return false;
  auto found = sizes.find(symbol_of(callee));
  return found != sizes.end() && access.high <= found->second;
}

// Where the pointer is another one plus a constant, moves that constant into `low` and `high`, so
// that accesses through either pointer can be compared.
void fold_constant_steps(Access *access) {
  while (gassign *definition = definition_of(access->pointer)) {
    tree from = gimple_assign_rhs1(definition), step = gimple_assign_rhs2(definition);
    if (gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR || TREE_CODE(from) != SSA_NAME ||
        SSA_NAME_OCCURS_IN_ABNORMAL_PHI(from) || TREE_CODE(step) != INTEGER_CST ||
        absu_hwi(int_cst_value(step)) >= bound_limit)
      return;
    access->pointer = from;
    access->low += int_cst_value(step);
    access->high += int_cst_value(step);
  }
}

// Returns a byte offset without the constant that it adds, which goes to `constant`. GCC mixes the
// places of members into the offsets of elements, so s->a[i] and s->b[i] would seem unrelated.
tree without_constant(tree offset, HOST_WIDE_INT *constant) {
  tree_code code = TREE_CODE(offset);
  if (code != PLUS_EXPR && code != MULT_EXPR) return offset;
  tree left = TREE_OPERAND(offset, 0), right = TREE_OPERAND(offset, 1);
  bool is_small = TREE_CODE(right) == INTEGER_CST && absu_hwi(int_cst_value(right)) < bound_limit;
  if (code == MULT_EXPR && !is_small) return offset;
  HOST_WIDE_INT inner = 0;
  left = without_constant(left, &inner);
  if (code == MULT_EXPR)
    inner *= int_cst_value(right);
  else if (is_small)
    inner += int_cst_value(right);
  else
    right = without_constant(right, &inner);
  if (!inner || absu_hwi(*constant + inner) >= bound_limit) return offset;
  *constant += inner;
  return code == PLUS_EXPR && is_small ? left : fold_build2(code, TREE_TYPE(offset), left, right);
}

// Whether the access may be misaligned, and so lie in two words. Its last byte is always checked;
// this decides whether its first is too. Parsers cast byte pointers to wider types, so the type of
// the access alone proves nothing.
bool may_straddle(const Access &access, tree reference) {
  unsigned type_alignment = get_object_alignment(reference) / BITS_PER_UNIT;
  HOST_WIDE_INT size = access.high - access.low;
  if (size == 1) return false;
  if (size > 8 || !pow2p_hwi(size) || type_alignment < size || access.low % size != 0) return true;
  if (access.index && tree_ctz(access.index) < static_cast<unsigned>(exact_log2(size))) return true;
  tree target = TREE_TYPE(TREE_TYPE(access.pointer));
  bool bytes = INTEGRAL_TYPE_P(target) && TYPE_ALIGN_UNIT(target) < size;
  gassign *definition = definition_of(access.pointer);
  // A plain *p may be in a helper such as read32(p), whose caller cast a byte pointer. Fields, and
  // pointers that step through an array, are trusted to be aligned.
  bool walks = TREE_CODE(access.pointer) != SSA_NAME ||
               gimple_code(SSA_NAME_DEF_STMT(access.pointer)) == GIMPLE_PHI;
  bool lone = !walks && TREE_CODE(reference) == MEM_REF && !POINTER_TYPE_P(TREE_TYPE(reference));
  if (!definition || gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR) return bytes || lone;
  return bytes &&
         tree_ctz(gimple_assign_rhs2(definition)) < static_cast<unsigned>(exact_log2(size));
}

// Whether the access is to a whole scalar, through a pointer to one of its size.
bool is_typed_scalar(const Access &access, tree reference) {
  HOST_WIDE_INT size = access.high - access.low;
  tree target = TREE_TYPE(TREE_TYPE(access.pointer));
  return size <= 8 && pow2p_hwi(size) && access.low % size == 0 && !access.index &&
         get_object_alignment(reference) / BITS_PER_UNIT >= size && COMPLETE_TYPE_P(target) &&
         TYPE_ALIGN_UNIT(target) >= size;
}

void add_reference(gimple *statement, tree reference, bool write, const EndedScopes &ended,
                   std::vector<Access> *into) {
  if (!reference || is_gimple_reg(reference) ||
      (!REFERENCE_CLASS_P(reference) && !DECL_P(reference)))
    return;
  if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)))) return;
  poly_int64 bit_size, bit_position;
  tree index;
  machine_mode mode;
  int is_unsigned, reversed, is_volatile = 0;
  tree base = get_inner_reference(reference, &bit_size, &bit_position, &index, &mode, &is_unsigned,
                                  &reversed, &is_volatile);
  HOST_WIDE_INT bits = bit_size.to_constant(), position = bit_position.to_constant();
  if (bits <= 0 || is_empty_type(TREE_TYPE(reference))) return;
  bits = bits_touched(mode, bits);

  Access access = access_at(statement, NULL_TREE, 0, write);
  access.index = index;
  access.low = position >> 3;
  access.high = (position + bits + 7) >> 3;
  if (TREE_CODE(base) == MEM_REF) {
    if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base)))) return;
    HOST_WIDE_INT offset = int_cst_value(TREE_OPERAND(base, 1));
    access.pointer = TREE_OPERAND(base, 0);
    access.low += offset;
    access.high += offset;
    fold_constant_steps(&access);
    if (is_to_libc_variable(access)) return;
  } else if (TREE_CODE(base) == TARGET_MEM_REF) {
    access.pointer = build_fold_addr_expr(base);
  } else if (VAR_P(base) || TREE_CODE(base) == PARM_DECL || TREE_CODE(base) == RESULT_DECL ||
             TREE_CODE(base) == STRING_CST) {
    if (provably_safe(base, access, ended)) return;
    mark_addressable(base);
    access.pointer = build_fold_addr_expr(base);
  } else {
    return;
  }
  access.straddles = may_straddle(access, reference);
  access.should_be_aligned = access.straddles && is_typed_scalar(access, reference);
  HOST_WIDE_INT constant = 0;
  if (index) access.index = without_constant(index, &constant);
  access.low += constant;
  access.high += constant;
  into->push_back(access);
}

// The size of the object that an atomic built-in works on, or 0.
HOST_WIDE_INT atomic_size(gimple *statement) {
  if (!gimple_call_builtin_p(statement, BUILT_IN_NORMAL)) return 0;
  tree callee = gimple_call_fndecl(statement);
  if (fndecl_built_in_p(callee, BUILT_IN_ATOMIC_TEST_AND_SET) ||
      fndecl_built_in_p(callee, BUILT_IN_ATOMIC_CLEAR))
    return 1;
  const char *name = IDENTIFIER_POINTER(DECL_NAME(callee));
  if (!startswith(name, "__atomic_") && !startswith(name, "__sync_")) return 0;
  return strtol(strrchr(name, '_') + 1, nullptr, 10);
}

void add_atomic(gimple *statement, unsigned argument, bool write, const EndedScopes &ended,
                std::vector<Access> *into) {
  tree pointer = gimple_call_arg(statement, argument);
  if (!POINTER_TYPE_P(TREE_TYPE(pointer)) ||
      !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(TREE_TYPE(pointer)))))
    return;
  Access access = access_at(statement, pointer, atomic_size(statement), write);
  if (TREE_CODE(pointer) == ADDR_EXPR && VAR_P(TREE_OPERAND(pointer, 0)) &&
      provably_safe(TREE_OPERAND(pointer, 0), access, ended))
    return;
  access.straddles = access.high > 8;
  into->push_back(access);
}

// Adds `size` bytes at a pointer that goes to a call.
void add_range(gimple *statement, tree pointer, HOST_WIDE_INT size, bool write,
               const EndedScopes &ended, std::vector<Access> *into) {
  Access access = access_at(statement, pointer, size, write);
  fold_constant_steps(&access);
  poly_int64 offset;
  tree object = TREE_CODE(pointer) == ADDR_EXPR
                    ? get_addr_base_and_unit_offset(TREE_OPERAND(pointer, 0), &offset)
                    : NULL_TREE;
  if (object && DECL_P(object)) {
    Access within = access;
    within.low = offset.to_constant();
    within.high = within.low + size;
    if (provably_safe(object, within, ended)) return;
  }
  access.straddles = size > 1;
  into->push_back(access);
}

// A larger operand of an asm statement is most often a dummy that stands for a buffer of any size.
const HOST_WIDE_INT widest_operand = 64;

void add_asm_operands(gasm *statement, const EndedScopes &ended, std::vector<Access> *into) {
  std::set<unsigned> accessed = accessed_operands(gimple_asm_string(statement));
  unsigned outputs = gimple_asm_noutputs(statement);
  for (unsigned i = 0; i < outputs + gimple_asm_ninputs(statement); i++) {
    bool write = i < outputs;
    tree operand =
        write ? gimple_asm_output_op(statement, i) : gimple_asm_input_op(statement, i - outputs);
    const char *constraint = TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(operand)));
    // The compiler itself stores an output that can only be in a register.
    bool is_stored = write && !strpbrk(constraint, "moVgX<>");
    tree size = TYPE_SIZE_UNIT(TREE_TYPE(TREE_VALUE(operand)));
    if ((!is_stored && !accessed.count(i)) || !size || !tree_fits_shwi_p(size)) continue;
    size_t known = into->size();
    add_reference(statement, TREE_VALUE(operand), write, ended, into);
    if (into->size() == known || tree_to_shwi(size) <= widest_operand) continue;
    into->back().high = into->back().low + 1;
    into->back().straddles = false;
  }
}

// Adds the accesses that are not loads or stores to GCC. checks.h has the rest of those.
void add_indirect_accesses(gimple *statement, const EndedScopes &ended, std::vector<Access> *into) {
  size_t known = into->size();
  if (gasm *assembly = dyn_cast<gasm *>(statement)) add_asm_operands(assembly, ended, into);
  for (const IntrinsicAccess &access : intrinsic_accesses(statement))
    if (!access.mask)
      add_range(statement, access.pointer, access.lane_size, access.write, ended, into);
  for (const PassedObject &object : objects_passed_to_library(statement))
    if (!object.may_go_unused)
      add_range(statement, object.pointer, object.size, object.write, ended, into);
  for (; known < into->size(); known++) (*into)[known].unknown_to_gcc = true;
}

} // namespace

Access access_at(gimple *statement, tree pointer, HOST_WIDE_INT size, bool write) {
  return {statement,
          gimple_bb(statement),
          gimple_location(statement),
          pointer,
          NULL_TREE,
          0,
          size,
          write,
          false};
}

bool is_atomic(gimple *statement) { return atomic_size(statement) != 0; }

void collect_accesses(gimple *statement, const EndedScopes &ended, std::vector<Access> *into) {
  add_indirect_accesses(statement, ended, into);
  if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement)) {
    add_reference(statement, gimple_assign_rhs1(statement), false, ended, into);
    add_reference(statement, gimple_assign_lhs(statement), true, ended, into);
  }
  // Nothing may come before a call that returns twice in its block.
  if (!is_gimple_call(statement) || gimple_call_internal_p(statement) ||
      (gimple_call_flags(statement) & ECF_RETURNS_TWICE))
    return;
  for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
    add_reference(statement, gimple_call_arg(statement, i), false, ended, into);
  add_reference(statement, gimple_call_lhs(statement), true, ended, into);
  if (is_atomic(statement)) {
    const char *name = IDENTIFIER_POINTER(DECL_NAME(gimple_call_fndecl(statement)));
    add_atomic(statement, 0, !startswith(name, "__atomic_load"), ended, into);
    if (startswith(name, "__atomic_compare_exchange")) add_atomic(statement, 1, false, ended, into);
  }
}

} // namespace rettoken
