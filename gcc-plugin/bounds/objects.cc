// Compares an access with the size of the object that its pointer was computed from.
#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/bounds/bounds.h"
#include "gcc-plugin/bounds/exemptions.h"
#include "gcc-plugin/bounds/libc.h"
#include "gcc-plugin/bounds/roots.h"

namespace rettoken {
namespace {

struct Object {
  tree start;
  tree size; // null if only the runtime knows it
  unsigned flags;
  std::string name;
};

// An initialiser may make a variable of such a type larger than the type is.
bool ends_in_open_array(tree type) {
  while (RECORD_OR_UNION_TYPE_P(type)) {
    tree last = NULL_TREE;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL) last = field;
    if (!last) return false;
    type = TREE_TYPE(last);
  }
  return TREE_CODE(type) == ARRAY_TYPE && int_size_in_bytes(type) <= 0;
}

// The linker may lay out a section as one array, or choose another definition. A declaration of one
// element often stands for a place that it has defined.
std::optional<Object> static_variable(tree decl, Object object) {
  tree type = TREE_TYPE(decl);
  varpool_node *node = varpool_node::get(decl);
  if (DECL_HARD_REGISTER(decl) || DECL_VIRTUAL_P(decl) || ends_in_open_array(type) ||
      (node && (node->alias || (node->get_section() && !node->implicit_section))))
    return std::nullopt;
  if (DECL_COMDAT(decl) || !(DECL_EXTERNAL(decl) || DECL_COMMON(decl) || DECL_WEAK(decl)))
    return object;
  if (TREE_CODE(type) != ARRAY_TYPE ||
      int_size_in_bytes(type) <= int_size_in_bytes(TREE_TYPE(type)))
    return std::nullopt;
  object.flags |= RETTOKEN_BOUND_UNSURE;
  return object;
}

std::optional<Object> declared_object(tree decl) {
  bool is_literal = TREE_CODE(decl) == STRING_CST;
  if (!is_literal && ((!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL) || has_no_bounds(decl)))
    return std::nullopt;
  HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(decl));
  if (size <= 0 || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(decl)))) return std::nullopt;
  Object object = {build_fold_addr_expr(decl), size_int(size),
                   static_cast<unsigned>(origin_of_object(decl)), name_of_object(decl)};
  if (!is_literal && is_global_var(decl)) return static_variable(decl, object);
  // This is what GCC has made of a variable-length array whose size turned out to be constant.
  if (!is_literal && DECL_ARTIFICIAL(decl) && !DECL_NAME(decl) &&
      TREE_CODE(TREE_TYPE(decl)) == ARRAY_TYPE)
    object.name = "array";
  return object;
}

tree size_argument(gcall *call, tree position) {
  unsigned index = TREE_INT_CST_LOW(TREE_VALUE(position)) - 1;
  tree size = index < gimple_call_num_args(call) ? gimple_call_arg(call, index) : NULL_TREE;
  if (!size || !INTEGRAL_TYPE_P(TREE_TYPE(size)) ||
      (TREE_CODE(size) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(size)))
    return NULL_TREE;
  return fold_convert(sizetype, size);
}

// Null unless the function has the attribute alloc_size, as malloc, new and alloca do.
tree allocated_size(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  tree type = callee ? TREE_TYPE(callee) : gimple_call_fntype(call);
  tree attribute = type ? lookup_attribute("alloc_size", TYPE_ATTRIBUTES(type)) : NULL_TREE;
  tree positions = attribute ? TREE_VALUE(attribute) : NULL_TREE;
  tree size = positions ? size_argument(call, positions) : NULL_TREE;
  if (!size || !TREE_CHAIN(positions)) return size;
  tree count = size_argument(call, TREE_CHAIN(positions));
  return count ? size_binop(MULT_EXPR, size, count) : NULL_TREE;
}

// The runtime reports a block only if it is a live one of its own, so a pool's items pass. A
// pointer of unknown origin may be a base that lies outside its block and falls on another by
// chance.
std::optional<Object> allocated_object(const Root &root) {
  Object block = {root.base, NULL_TREE, RETTOKEN_BOUND_HEAP, "block"};
  gcall *call = dyn_cast<gcall *>(SSA_NAME_DEF_STMT(root.base));
  if (call && gimple_alloca_call_p(call)) {
    block = {root.base, size_argument(call, build_tree_list(NULL_TREE, size_one_node)),
             RETTOKEN_BOUND_ALLOCA, "alloca block or variable-length array"};
    return block.size ? std::optional(block) : std::nullopt;
  }
  if (call && (block.size = allocated_size(call))) return block;
  bool is_new = call && (gimple_call_flags(call) & ECF_MALLOC);
  // A small constant offset cannot jump a redzone.
  bool is_near = root.offset && upper_bound(root.offset) < RETTOKEN_PROBE_STRIDE;
  if (is_near || (!is_new && settings.bounds != Bounds::strict)) return std::nullopt;
  return block;
}

// The call counts as const, so that GCC moves it out of loops. A stale size does no harm, since the
// runtime looks again before it reports.
tree size_from_runtime(tree block, location_t where, gimple_seq *steps) {
  gcall *call = runtime_call("block_size", {block}, where, sizetype);
  TREE_READONLY(gimple_call_fndecl(call)) = 1;
  gimple_call_set_lhs(call, make_ssa_name(sizetype));
  gimple_seq_add_stmt(steps, call);
  return value_of(fold_build1(BIT_NOT_EXPR, sizetype, gimple_call_lhs(call)), steps);
}

bool is_inside(tree offset, HOST_WIDE_INT size, tree room) {
  return offset && room && tree_fits_uhwi_p(room) && upper_bound(offset) != unbounded &&
         upper_bound(offset) + size <= tree_to_uhwi(room);
}

// Whether the value was widened from 32 bits or fewer, so that scaling it cannot overflow.
bool was_narrow(tree value) {
  while (TYPE_PRECISION(TREE_TYPE(value)) > 32) {
    gassign *definition = definition_of(value);
    if (CONVERT_EXPR_P(value))
      value = TREE_OPERAND(value, 0);
    else if (definition && gimple_assign_cast_p(definition))
      value = gimple_assign_rhs1(definition);
    else
      return upper_bound(value) != unbounded;
    if (!INTEGRAL_TYPE_P(TREE_TYPE(value))) return false;
  }
  return true;
}

// Turns a comparison of `index * 8` into one of `index`. The access itself scales for free.
Comparison in_elements(const Comparison &bytes) {
  if (TREE_CODE(bytes.index) != MULT_EXPR || !tree_fits_shwi_p(bytes.limit)) return bytes;
  tree index = TREE_OPERAND(bytes.index, 0), scale = TREE_OPERAND(bytes.index, 1);
  if (!integer_pow2p(scale) || upper_bound(scale) == unbounded || !was_narrow(index)) return bytes;
  return {index, size_binop(CEIL_DIV_EXPR, bytes.limit, scale), tree_log2(scale)};
}

// With `count`, nothing is accessed if that is 0.
ObjectCheck check(function *fn, const BoundedAccess &access, unsigned flags, tree count) {
  if (place_is_exempt(fn, access.where)) return {};
  auto root = root_of(access.pointer, access.offset);
  if (!root) return {};
  bool is_declared = TREE_CODE(root->base) != SSA_NAME;
  auto object = is_declared ? declared_object(root->base) : allocated_object(*root);
  if (!object) return {};
  ObjectCheck result;
  if (is_declared && !(object->flags & RETTOKEN_BOUND_UNSURE)) result.object = root->base;
  if (is_inside(root->offset, access.size, object->size)) return result;

  gimple_seq *steps = &result.steps;
  tree address = address_of_bytes(fold_build_pointer_plus(access.pointer, access.offset), steps);
  // The parts of the sum may be old values of variables in memory, or cross a setjmp.
  bool is_direct =
      root->offset && (TREE_CODE(access.pointer) == ADDR_EXPR || access.pointer == root->base);
  tree offset = is_direct ? root->offset
                          : size_binop(MINUS_EXPR, fold_convert(sizetype, address),
                                       fold_convert(sizetype, object->start));
  if (count)
    offset = product_with_truth(
        offset, fold_build2(NE_EXPR, boolean_type_node, count, build_zero_cst(TREE_TYPE(count))),
        steps);
  tree size = object->size ? value_of(object->size, steps)
                           : size_from_runtime(object->start, access.where, steps);
  tree overhang = size_int(access.size - 1);
  tree limit =
      size_binop(MINUS_EXPR, access.size ? size_binop(MAX_EXPR, size, overhang) : size, overhang);
  Bound bound = {object->flags | flags | (access.write ? RETTOKEN_BOUND_WRITE : 0), 1,
                 std::max<HOST_WIDE_INT>(access.size, 1), object->name};
  Comparison comparison = in_elements({offset, limit});
  comparison.index = value_of(comparison.index, steps);
  comparison.limit = value_of(comparison.limit, steps);
  gimple_seq_add_stmt(steps,
                      bound_check(bound, byte_at(address, 0), comparison, size, access.where));
  return result;
}

} // namespace

ObjectCheck check_object_bounds(function *fn, const BoundedAccess &access) {
  return check(fn, access, 0, NULL_TREE);
}

tree variable_behind(tree pointer) {
  auto root = root_of(pointer, size_zero_node);
  return root && DECL_P(root->base) ? root->base : NULL_TREE;
}

void check_libc_buffers(function *fn) {
  for_each_statement(fn, [&](gimple *statement) {
    for (const Buffer &buffer : libc_call_of(statement).buffers) {
      // A read may touch nothing, as at the end of a file, so its buffer may begin at the very end.
      HOST_WIDE_INT size = buffer.extent == Extent::result && buffer.write ? 0 : 1;
      BoundedAccess first_byte = {gimple_call_arg(statement, buffer.pointer), size_zero_node, size,
                                  buffer.write, gimple_location(statement)};
      tree count =
          buffer.count == no_argument ? NULL_TREE : gimple_call_arg(statement, buffer.count);
      insert_before(statement, check(fn, first_byte, RETTOKEN_BOUND_LIBC, count).steps);
    }
  });
}

} // namespace rettoken
