// Checks masked loads and stores, gathers and scatters. Only their enabled lanes touch memory.
#include "gcc-plugin/arch/x86_64/intrinsics.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/checks/accesses.h"
#include "gcc-plugin/checks/checks.h"
#include "gcc-plugin/checks/probes.h"

namespace rettoken {
namespace {

// An element of a vector, as a signed integer.
tree element_of(tree vector, HOST_WIDE_INT lane, gimple_seq *steps) {
  tree type = TREE_TYPE(TREE_TYPE(vector));
  HOST_WIDE_INT bits = int_size_in_bytes(type) * BITS_PER_UNIT;
  tree element = value_of(
      fold_build3(BIT_FIELD_REF, type, vector, bitsize_int(bits), bitsize_int(lane * bits)), steps);
  return value_of(fold_build1(VIEW_CONVERT_EXPR, build_nonstandard_integer_type(bits, 0), element),
                  steps);
}

// 1 if the lane is enabled, and otherwise 0.
tree bit_of(tree mask, HOST_WIDE_INT lane, gimple_seq *steps) {
  bool by_sign = VECTOR_TYPE_P(TREE_TYPE(mask));
  tree bits = fold_convert(sizetype, by_sign ? element_of(mask, lane, steps) : mask);
  bits = fold_build2(RSHIFT_EXPR, sizetype, bits, size_int(by_sign ? 63 : lane));
  return value_of(size_binop(BIT_AND_EXPR, bits, size_one_node), steps);
}

// A bit for each enabled lane.
tree enabled_lanes(const IntrinsicAccess &access, gimple_seq *steps) {
  if (!VECTOR_TYPE_P(TREE_TYPE(access.mask)))
    return value_of(size_binop(BIT_AND_EXPR, fold_convert(sizetype, access.mask),
                               build_low_bits_mask(sizetype, access.lanes)),
                    steps);
  tree bits = size_zero_node;
  for (HOST_WIDE_INT lane = 0; lane < access.lanes; lane++)
    bits = size_binop(
        BIT_IOR_EXPR, bits,
        fold_build2(LSHIFT_EXPR, sizetype, bit_of(access.mask, lane, steps), size_int(lane)));
  return value_of(bits, steps);
}

void check_adjacent_lanes(const IntrinsicAccess &access, location_t where, gimple_seq *steps) {
  tree enabled = enabled_lanes(access, steps);
  HOST_WIDE_INT description = access.lane_size | (access.write ? RETTOKEN_ACCESS_WRITE : 0) |
                              (access.packed ? RETTOKEN_ACCESS_PACKED : 0);
  gimple_seq_add_stmt(
      steps, runtime_call("lanes", {access.pointer, enabled, size_int(description)}, where));
}

// Each lane gets an ordinary check. A branch round it would be an edge, so a disabled lane's check
// is pointed at a literal instead.
void check_indexed_lanes(const IntrinsicAccess &access, gimple *statement, gimple_seq *steps) {
  static const char zeros[16] = {};
  tree harmless =
      value_of(fold_convert(sizetype, build_string_literal(sizeof zeros, zeros)), steps);
  for (HOST_WIDE_INT lane = 0; lane < access.lanes; lane++) {
    tree index = fold_convert(sizetype, element_of(access.indices, lane, steps));
    tree address = size_binop(PLUS_EXPR, fold_convert(sizetype, access.pointer),
                              size_binop(MULT_EXPR, index, fold_convert(sizetype, access.scale)));
    tree distance = size_binop(MULT_EXPR, size_binop(MINUS_EXPR, address, harmless),
                               bit_of(access.mask, lane, steps));
    tree chosen = fold_convert(ptr_type_node, size_binop(PLUS_EXPR, harmless, distance));
    Access one = access_at(statement, value_of(chosen, steps), access.lane_size, access.write);
    one.straddles =
        !tree_fits_shwi_p(access.scale) || tree_to_shwi(access.scale) < access.lane_size;
    gimple_seq_add_seq(steps, check_of(one));
  }
}

} // namespace

void check_lanes(function *fn) {
  for_each_statement(fn, [](gimple *statement) {
    for (const IntrinsicAccess &access : intrinsic_accesses(statement)) {
      if (!access.mask) continue;
      gimple_seq steps = nullptr;
      if (access.indices)
        check_indexed_lanes(access, statement, &steps);
      else
        check_adjacent_lanes(access, gimple_location(statement), &steps);
      insert_before(statement, steps);
    }
  });
}

} // namespace rettoken
