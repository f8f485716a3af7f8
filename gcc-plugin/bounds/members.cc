// Finds the accesses and the calls of libc that must stay within an array member, and marks them.
//
// It sees each function as the front end wrote it. Later the optimisers take &s->first for s, and
// let one of two paths to an address stand for both. Only the temporaries within one expression are
// followed: a pointer that the program has put in a variable may go wherever its object does.
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/bounds/bounds.h"
#include "gcc-plugin/bounds/exemptions.h"
#include "gcc-plugin/bounds/libc.h"
#include "gcc-plugin/bounds/markers.h"

namespace rettoken {
namespace {

// A pointer that was derived from an array member.
struct IntoMember {
  MemberArray array;
  tree member; // the reference; only its types and fields may be used, as its values may have
               // changed
  tree start;
};

tree as_size(tree value) { return fold_convert(sizetype, value); }

bool can_take_address(tree reference) {
  tree base = get_base_address(reference);
  if (!base || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))) ||
      reverse_storage_order_for_component_p(reference))
    return false;
  return TREE_CODE(base) == MEM_REF || (VAR_P(base) && !DECL_HARD_REGISTER(base)) ||
         TREE_CODE(base) == PARM_DECL;
}

tree without_indexes(tree reference) {
  while (TREE_CODE(reference) == ARRAY_REF) reference = TREE_OPERAND(reference, 0);
  return reference;
}

// Programs walk a matrix as one row, so only the sum of its indexes is checked.
tree flat_index(tree element, HOST_WIDE_INT unit) {
  tree sum = size_zero_node;
  for (; TREE_CODE(element) == ARRAY_REF; element = TREE_OPERAND(element, 0)) {
    tree stride = size_int(int_size_in_bytes(TREE_TYPE(element)) / unit);
    sum = size_binop(PLUS_EXPR, sum,
                     size_binop(MULT_EXPR, as_size(TREE_OPERAND(element, 1)), stride));
  }
  return sum;
}

class Marking {
public:
  void visit(gimple_stmt_iterator *at) {
    statement_ = gsi_stmt(*at);
    before_ = after_ = nullptr;
    if (gimple_assign_single_p(statement_) && !gimple_clobber_p(statement_)) {
      mark_access(gimple_assign_rhs1(statement_), false);
      mark_access(gimple_assign_lhs(statement_), true);
    }
    if (gassign *assignment = dyn_cast<gassign *>(statement_)) follow(assignment);
    note_constant(gimple_get_lhs(statement_));
    gcall *call = dyn_cast<gcall *>(statement_);
    if (call && !gimple_call_internal_p(call) && !gimple_call_must_tail_p(call)) mark_call(call);
    gsi_insert_seq_before_without_update(at, before_, GSI_SAME_STMT);
    gsi_insert_seq_after_without_update(at, after_, GSI_CONTINUE_LINKING);
  }

private:
  location_t where() const { return gimple_location(statement_); }

  tree address_of(tree reference) {
    mark_addressable(reference);
    return value_of(build_fold_addr_expr(unshare_expr(reference)), &before_);
  }

  gcall *mark_index(const MemberArray &array, tree index, tree address, HOST_WIDE_INT size,
                    bool write) {
    gcall *marker = index_marker(array, value_of(index, &before_), address, size, write, where());
    gimple_seq_add_stmt_without_update(&before_, marker);
    return marker;
  }

  void mark_access(tree reference, bool write) {
    if (!reference || !REFERENCE_CLASS_P(reference) || !can_take_address(reference)) return;
    HOST_WIDE_INT size = std::max<HOST_WIDE_INT>(int_size_in_bytes(TREE_TYPE(reference)), 1);
    tree part = reference;
    while (handled_component_p(part)) {
      tree element = part;
      part = TREE_CODE(part) == ARRAY_REF ? without_indexes(part) : TREE_OPERAND(part, 0);
      auto array = TREE_CODE(element) == ARRAY_REF ? member_array(part) : std::nullopt;
      if (!array) continue;
      tree index = flat_index(element, array->unit);
      if (upper_bound(index) >= (array->open_ended ? bound_limit : array->size / array->unit))
        mark_index(*array, index, address_of(element), size, write);
    }
    if (TREE_CODE(part) == MEM_REF) mark_dereference(part, part == reference, size, write);
  }

  // For array[i] of a std::array, and for *(s->member + i).
  void mark_dereference(tree target, bool is_whole, HOST_WIDE_INT size, bool write) {
    tree pointer = TREE_OPERAND(target, 0);
    auto element = std_elements_.find(pointer);
    if (element != std_elements_.end()) note_marker_access(element->second, size, write);
    auto found = pointers_.find(pointer);
    if (found == pointers_.end() || !integer_zerop(TREE_OPERAND(target, 1))) return;
    const IntoMember &into = found->second;
    // As another type, it may be the way back to the structure or across several members.
    tree element_type = strip_array_types(TREE_TYPE(into.member));
    if (TYPE_MAIN_VARIANT(TREE_TYPE(target)) != TYPE_MAIN_VARIANT(element_type) &&
        !(is_whole && settings.bounds == Bounds::strict))
      return;
    tree distance = fold_build2(POINTER_DIFF_EXPR, ssizetype, fold_convert(ptr_type_node, pointer),
                                fold_convert(ptr_type_node, into.start));
    tree index = fold_build2(FLOOR_DIV_EXPR, ssizetype, distance, ssize_int(into.array.unit));
    mark_index(into.array, as_size(index), pointer, size, write);
  }

  std::optional<IntoMember> into_member(tree pointer) {
    auto found = pointers_.find(pointer);
    if (found != pointers_.end()) return found->second;
    if (TREE_CODE(pointer) != ADDR_EXPR || !can_take_address(TREE_OPERAND(pointer, 0)))
      return std::nullopt;
    tree member = without_indexes(TREE_OPERAND(pointer, 0));
    auto array = member_array(member);
    if (!array) return std::nullopt;
    return IntoMember{*array, member, address_of(member)};
  }

  void follow(gassign *assignment) {
    tree result = gimple_assign_lhs(assignment);
    tree_code code = gimple_assign_rhs_code(assignment);
    if (TREE_CODE(result) != SSA_NAME || !POINTER_TYPE_P(TREE_TYPE(result)) ||
        (code != ADDR_EXPR && code != POINTER_PLUS_EXPR && code != SSA_NAME &&
         !CONVERT_EXPR_CODE_P(code)))
      return;
    if (auto into = into_member(gimple_assign_rhs1(assignment))) pointers_.emplace(result, *into);
  }

  // Programs often give a constant length a name. A second assignment may be a clamp, so it counts
  // only if it is the variable's first.
  void note_constant(tree target) {
    if (!target || TREE_CODE(target) == PARM_DECL || !is_gimple_reg(target) ||
        !INTEGRAL_TYPE_P(TREE_TYPE(target)))
      return;
    tree value = target;
    if (gimple_assign_single_p(statement_) || gimple_assign_cast_p(statement_))
      value = known_value(gimple_assign_rhs1(statement_));
    bool is_constant = TREE_CODE(value) == INTEGER_CST && !constants_.count(target);
    constants_[target] = is_constant ? fold_convert(TREE_TYPE(target), value) : target;
  }

  tree known_value(tree value) const {
    auto found = constants_.find(value);
    return found == constants_.end() ? value : found->second;
  }

  void mark_call(gcall *call) {
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
      mark_access(gimple_call_arg(call, i), false);
    mark_access(gimple_call_lhs(call), true);
    if (auto array = indexed_std_array(call)) {
      tree index = as_size(gimple_call_arg(call, 1));
      if (upper_bound(index) < static_cast<unsigned HOST_WIDE_INT>(array->size / array->unit))
        return;
      tree element = fold_build_pointer_plus(gimple_call_arg(call, 0),
                                             size_binop(MULT_EXPR, index, size_int(array->unit)));
      gcall *marker = mark_index(*array, index, value_of(element, &before_), 0, false);
      if (tree result = gimple_call_lhs(call); result && TREE_CODE(result) == SSA_NAME)
        std_elements_[result] = marker;
      return;
    }
    LibcCall libc = libc_call_of(call);
    for (const Buffer &buffer : libc.buffers)
      if (auto into = into_member(gimple_call_arg(call, buffer.pointer)))
        if (!spans_members_on_purpose(call, libc, buffer, *into))
          mark_buffer(call, libc, buffer, *into);
  }

  // Programs clear, read, write out or copy a run of members from the address of the first. Only a
  // copy from something else into such a run is more often the mistake of a wrong sizeof.
  bool spans_members_on_purpose(gcall *call, const LibcCall &libc, const Buffer &buffer,
                                const IntoMember &into) {
    if (settings.bounds == Bounds::strict || libc.wide ||
        (buffer.extent != Extent::count && buffer.extent != Extent::result))
      return false;
    tree size = size_binop(MULT_EXPR, as_size(known_value(gimple_call_arg(call, buffer.count))),
                           unit_of(call, libc, buffer));
    if (!tree_fits_shwi_p(size) || !is_run_of_members(into.member, tree_to_shwi(size)))
      return false;
    if (!buffer.write || libc.buffers.size() == 1) return true;
    auto source = into_member(gimple_call_arg(call, libc.buffers[1].pointer));
    return source && is_run_of_members(source->member, tree_to_shwi(size)) &&
           source->array.size == into.array.size;
  }

  static tree unit_of(gcall *call, const LibcCall &libc, const Buffer &buffer) {
    if (buffer.unit_size != no_argument) return as_size(gimple_call_arg(call, buffer.unit_size));
    return size_int(libc.wide ? sizeof(wchar_t) : 1);
  }

  // The call may assign its result to a variable that is also its argument.
  tree kept(tree value) {
    value = value_of(value, &before_);
    if (!DECL_P(value)) return value;
    tree copy = create_tmp_reg(TREE_TYPE(value));
    gimple_seq_add_stmt_without_update(&before_, gimple_build_assign(copy, value));
    return copy;
  }

  // Null if the result is not at hand.
  tree result_of(gcall *call) {
    tree type = gimple_call_return_type(call);
    if (!gimple_call_lhs(call) && (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)))
      gimple_call_set_lhs(call, create_tmp_reg(type));
    tree result = gimple_call_lhs(call);
    return result && is_gimple_reg(result) ? result : NULL_TREE;
  }

  // The marker follows the call, whose result tells how much it has touched. And if the call runs
  // into a redzone, the runtime has reported that by then.
  void mark_buffer(gcall *call, const LibcCall &libc, const Buffer &buffer,
                   const IntoMember &into) {
    tree unit = kept(unit_of(call, libc, buffer)), size = TYPE_MAX_VALUE(sizetype);
    if (buffer.count != no_argument)
      size = kept(size_binop(MULT_EXPR, as_size(gimple_call_arg(call, buffer.count)), unit));
    if (buffer.extent == Extent::first) {
      tree address = gimple_call_arg(call, buffer.pointer);
      if (operand_equal_p(address, into.start, 0)) return;
      size = value_of(size_binop(MIN_EXPR, size, unit), &before_);
    }
    if (buffer.extent == Extent::result || startswith(libc.name.c_str(), "fgets")) {
      tree result = result_of(call);
      if (!result) return;
      tree zero = build_zero_cst(TREE_TYPE(result));
      bool counts = buffer.extent == Extent::result;
      tree worked = fold_build2(counts ? GT_EXPR : NE_EXPR, boolean_type_node, result, zero);
      if (counts) size = size_binop(MIN_EXPR, size, size_binop(MULT_EXPR, as_size(result), unit));
      size = value_of(product_with_truth(size, worked, &after_), &after_);
    }
    int character = buffer.extent == Extent::string ? static_cast<int>(tree_to_shwi(unit)) : 0;
    gimple_seq_add_stmt_without_update(&after_,
                                       range_marker(into.array, unshare_expr(into.start),
                                                    kept(gimple_call_arg(call, buffer.pointer)),
                                                    size, character, buffer.write, where()));
  }

  gimple *statement_ = nullptr;
  gimple_seq before_ = nullptr, after_ = nullptr;
  std::map<tree, IntoMember> pointers_;
  std::map<tree, tree> constants_;       // a variable, and its only value so far or else itself
  std::map<tree, gcall *> std_elements_; // the result of an operator[], and its marker
};

tree visit_statement(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *walk) {
  *handled = !gimple_has_substatements(gsi_stmt(*at));
  if (*handled) static_cast<Marking *>(walk->info)->visit(at);
  return NULL_TREE;
}

} // namespace

void mark_member_bounds(function *fn) {
  if (function_is_exempt(fn->decl)) return;
  Marking marking;
  walk_stmt_info walk = {};
  walk.info = &marking;
  gimple_seq body = gimple_body(fn->decl);
  walk_gimple_seq_mod(&body, visit_statement, nullptr, &walk);
  gimple_set_body(fn->decl, body);
}

} // namespace rettoken
