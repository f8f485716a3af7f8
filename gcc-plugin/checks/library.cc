// Calls of the program's own functions are left alone. Those check what they really access, and may
// well ignore a reference, or only take its address.
#include "gcc-plugin/checks/library.h"

#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/checks/checks.h"

namespace rettoken {
namespace {

const HOST_WIDE_INT most_checked = 64;

bool is_named(tree decl, std::initializer_list<const char *> names) {
  return decl && DECL_P(decl) && DECL_NAME(decl) &&
         std::any_of(names.begin(), names.end(),
                     [&](const char *name) { return id_equal(DECL_NAME(decl), name); });
}

bool is_in_library(tree callee) {
  if (!DECL_EXTERNAL(callee) || !DECL_IN_SYSTEM_HEADER(callee)) return false;
  for (tree scope = callee; scope && (DECL_P(scope) || TYPE_P(scope));
       scope = get_containing_scope(scope))
    if (TREE_CODE(scope) == NAMESPACE_DECL && is_named(scope, {"std", "__gnu_cxx"})) return true;
  return false;
}

// A base subobject may be smaller than its type: it lacks the virtual bases, and other members may
// lie in its tail padding. A class with virtual bases has a virtual table, and starts with the
// pointer to that.
HOST_WIDE_INT sure_size(tree type) {
  if (!COMPLETE_TYPE_P(type) || is_empty_type(type)) return 0;
  if (TREE_CODE(type) != RECORD_TYPE) return int_size_in_bytes(type);
  if (TYPE_BINFO(type) && BINFO_VTABLE(TYPE_BINFO(type))) return int_size_in_bytes(ptr_type_node);
  HOST_WIDE_INT end = 0;
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL || DECL_BIT_FIELD_TYPE(field)) continue;
    HOST_WIDE_INT size = sure_size(TREE_TYPE(field));
    if (size > 0) end = std::max(end, int_byte_position(field) + size);
  }
  return end;
}

// The library follows these pointers at once. Others may be null, or the end of a range.
bool points_to_node(tree type) {
  return TREE_CODE(type) == POINTER_TYPE && is_named(TYPE_NAME(TYPE_MAIN_VARIANT(TREE_TYPE(type))),
                                                     {"_Rb_tree_node_base", "_List_node_base"});
}

} // namespace

std::vector<PassedObject> objects_passed_to_library(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (is_named(callee, {"__dynamic_cast"}) && gimple_call_num_args(statement) == 4)
    return {{gimple_call_arg(statement, 0), int_size_in_bytes(ptr_type_node), false, false}};
  if (!callee || !is_in_library(callee)) return {};
  bool is_method = TREE_CODE(TREE_TYPE(callee)) == METHOD_TYPE;
  bool extracts = is_named(callee, {"operator>>", "get", "getline", "_M_extract"});
  std::vector<PassedObject> objects;
  tree parameter = TYPE_ARG_TYPES(TREE_TYPE(callee));
  for (unsigned i = 0; parameter && i < gimple_call_num_args(statement);
       i++, parameter = TREE_CHAIN(parameter)) {
    tree type = TREE_VALUE(parameter), pointer = gimple_call_arg(statement, i);
    bool is_object =
        (is_method && i == 0) || TREE_CODE(type) == REFERENCE_TYPE || points_to_node(type);
    if (!is_object || !POINTER_TYPE_P(TREE_TYPE(pointer)) || TREE_CODE(pointer) == INTEGER_CST)
      continue;
    HOST_WIDE_INT size = std::min(sure_size(TREE_TYPE(type)), most_checked);
    bool write = !TYPE_READONLY(TREE_TYPE(type));
    if (size > 0) objects.push_back({pointer, size, write, extracts && write && i > 0});
  }
  return objects;
}

void check_extraction_targets(function *fn) {
  for_each_statement(fn, [](gimple *statement) {
    for (const PassedObject &object : objects_passed_to_library(statement))
      if (object.may_go_unused)
        insert_before(statement, runtime_call("target", {object.pointer, size_int(object.size)},
                                              gimple_location(statement)));
  });
}

} // namespace rettoken
