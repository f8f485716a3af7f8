#include "gcc-plugin/bounds/arrays.h"

#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/bounds/exemptions.h"
#include "gcc-plugin/bounds/roots.h"

namespace rettoken {
namespace {

bool strict() { return settings.bounds == Bounds::strict; }

tree next_field(tree field) {
  do field = DECL_CHAIN(field);
  while (field && TREE_CODE(field) != FIELD_DECL);
  return field;
}

std::string name_of_type(tree type) {
  tree name = TYPE_NAME(type);
  if (!name) return "an unnamed structure";
  if (!DECL_P(name)) return format("'struct %s'", IDENTIFIER_POINTER(name));
  return format("'%s'", lang_hooks.decl_printable_name(name, 1));
}

std::string name_of_member(tree reference) {
  tree name = DECL_NAME(TREE_OPERAND(reference, 1)), owner = TREE_OPERAND(reference, 0);
  while (TREE_CODE(owner) == COMPONENT_REF && !DECL_NAME(TREE_OPERAND(owner, 1)) &&
         !TYPE_NAME(TREE_TYPE(owner)))
    owner = TREE_OPERAND(owner, 0);
  return format("member '%s' of %s", name ? IDENTIFIER_POINTER(name) : "<unnamed>",
                name_of_type(TREE_TYPE(owner)).c_str());
}

// Members of no size may follow a trailing array, to align what comes after it.
bool is_last(tree field) {
  if (TREE_CODE(DECL_CONTEXT(field)) != RECORD_TYPE) return true;
  while ((field = next_field(field)))
    if (DECL_SIZE(field) && !integer_zerop(DECL_SIZE(field))) return false;
  return true;
}

bool has_several_elements(tree array_type) {
  return int_size_in_bytes(array_type) > int_size_in_bytes(TREE_TYPE(array_type));
}

// A program may give a trailing array more room: by a larger allocation, or by a member that
// follows its structure in another. It cannot in an array of such structures.
bool may_run_on(tree reference) {
  for (; TREE_CODE(reference) == COMPONENT_REF; reference = TREE_OPERAND(reference, 0)) {
    if (!is_last(TREE_OPERAND(reference, 1))) return false;
    tree owner = TREE_OPERAND(reference, 0);
    if (TREE_CODE(owner) == ARRAY_REF)
      return !has_several_elements(TREE_TYPE(TREE_OPERAND(owner, 0)));
    if (!strict()) return true;
  }
  return true;
}

bool is_exempt(tree reference) {
  tree field = TREE_OPERAND(reference, 1), base = get_base_address(reference);
  return has_no_bounds(field) || has_no_bounds(DECL_CONTEXT(field)) ||
         (base && DECL_P(base) && has_no_bounds(base));
}

bool is_named(tree decl, const char *name) {
  return decl && DECL_P(decl) && DECL_NAME(decl) && id_equal(DECL_NAME(decl), name);
}

// The type of the array in a std::array, if `method` is its operator[].
tree elements_of_std_array(tree method) {
  if (!is_named(method, "operator[]") || TREE_CODE(TREE_TYPE(method)) != METHOD_TYPE)
    return NULL_TREE;
  tree type = DECL_CONTEXT(method);
  if (!is_named(TYPE_NAME(type), "array") || !is_named(TYPE_CONTEXT(type), "std")) return NULL_TREE;
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL && TREE_CODE(TREE_TYPE(field)) == ARRAY_TYPE)
      return TREE_TYPE(field);
  return NULL_TREE;
}

} // namespace

std::optional<MemberArray> member_array(tree reference) {
  if (TREE_CODE(reference) != COMPONENT_REF || TREE_CODE(TREE_TYPE(reference)) != ARRAY_TYPE ||
      is_exempt(reference))
    return std::nullopt;
  tree field = TREE_OPERAND(reference, 1), type = TREE_TYPE(field);
  HOST_WIDE_INT size = int_size_in_bytes(type), unit = int_size_in_bytes(strip_array_types(type));
  if (size <= 0 || unit <= 0 || !IN_RANGE(size, 1, bound_limit - 1)) return std::nullopt;
  // An array of one element often only marks a place, and one in a union is a view of all of it.
  bool in_union = TREE_CODE(DECL_CONTEXT(field)) != RECORD_TYPE;
  if (!strict() && (size == unit || in_union)) return std::nullopt;
  return MemberArray{name_of_member(reference), size, unit, may_run_on(reference),
                     RETTOKEN_BOUND_MEMBER};
}

std::optional<MemberArray> indexed_std_array(gimple *statement) {
  tree method = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  tree type = elements_of_std_array(method);
  if (!type || gimple_call_num_args(statement) != 2) return std::nullopt;
  MemberArray array = {"member '_M_elems' of " + name_of_type(DECL_CONTEXT(method)),
                       int_size_in_bytes(type), int_size_in_bytes(TREE_TYPE(type)), false,
                       RETTOKEN_BOUND_MEMBER};
  if (array.unit <= 0 || !IN_RANGE(array.size, 1, bound_limit - 1)) return std::nullopt;
  tree self = gimple_call_arg(statement, 0);
  if (gassign *definition = definition_of(self)) self = gimple_assign_rhs1(definition);
  tree object = TREE_CODE(self) == ADDR_EXPR ? TREE_OPERAND(self, 0) : self;
  if (TREE_CODE(self) == ADDR_EXPR && TREE_CODE(object) == COMPONENT_REF) {
    if (is_exempt(object)) return std::nullopt;
    if (DECL_NAME(TREE_OPERAND(object, 1))) array.name = name_of_member(object);
  } else if (TREE_CODE(self) == ADDR_EXPR && DECL_P(object)) {
    if (has_no_bounds(object)) return std::nullopt;
    array.name = name_of_object(object);
    array.origin = origin_of_object(object);
  }
  return array;
}

bool is_run_of_members(tree reference, HOST_WIDE_INT size) {
  tree first = TREE_OPERAND(reference, 1);
  if (int_size_in_bytes(DECL_CONTEXT(first)) < 0) return false;
  HOST_WIDE_INT end = int_byte_position(first) + size;
  for (tree field = first; field; field = next_field(field))
    if (end == int_byte_position(field) ||
        end == int_byte_position(field) + int_size_in_bytes(TREE_TYPE(field)))
      return true;
  return end == int_size_in_bytes(DECL_CONTEXT(first));
}

} // namespace rettoken
