#include "gcc-plugin/arch/x86_64/machine.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {

bool machine_is_supported() {
  if (TARGET_64BIT && !TARGET_X32) return true;
  error("rettoken supports x86-64 only; drop %<-m32%> or %<-mx32%>");
  return false;
}

// The psABI lets a leaf function keep data in the 128 bytes below the stack pointer. The call on a
// check's cold path, which GCC does not know of, would overwrite them.
void set_machine_flags() {
  target_flags |= MASK_NO_RED_ZONE;
  global_options_set.x_target_flags |= MASK_NO_RED_ZONE;
  // The cold path takes an operand's address with lea, which would ignore a segment prefix.
  target_flags &= ~MASK_TLS_DIRECT_SEG_REFS;
  global_options_set.x_target_flags |= MASK_TLS_DIRECT_SEG_REFS;
}

bool reserves_scratch_register(function *fn) {
  unsigned i;
  tree variable;
  FOR_EACH_LOCAL_DECL(fn, i, variable) {
    if (VAR_P(variable) && DECL_HARD_REGISTER(variable) &&
        decode_reg_name(symbol_of(variable)) == R11_REG)
      return true;
  }
  return false;
}

} // namespace rettoken
