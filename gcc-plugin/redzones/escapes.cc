// Works backwards, from each value that leaves the function to the addresses that it was made of.
// GCC's own points-to sets would not do: they are missing at -O0, and count each check as an
// escape.
#include "gcc-plugin/redzones/escapes.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

// Whether the callee is one of the runtime's or a common one of libc's that keeps no argument. It
// may still return one.
bool keeps_no_argument(gcall *call) {
  static const std::set<std::string> names = {
      "fgets",    "fprintf",   "fputs",          "fread",         "fstat",         "fstat64",
      "fwrite",   "lstat",     "lstat64",        "printf",        "puts",          "read",
      "snprintf", "sprintf",   "stat",           "stat64",        "strftime",      "vsnprintf",
      "write",    "sigaction", "__snprintf_chk", "__sprintf_chk", "__fprintf_chk", "__printf_chk"};
  if (gimple_call_internal_p(call))
    return gimple_call_internal_fn(call) == IFN_ASAN_MARK || !gimple_vdef(call);
  tree callee = gimple_call_fndecl(call);
  return callee && (is_opaque_function(callee) ||
                    (DECL_EXTERNAL(callee) && names.count(symbol_of(callee)) != 0));
}

class Escapes {
public:
  // Notes the values that leave the function in this statement.
  void add_statement(gimple *statement) {
    if (greturn *leave = dyn_cast<greturn *>(statement)) {
      add(gimple_return_retval(leave));
    } else if (is_gimple_assign(statement) && gimple_store_p(statement)) {
      add(gimple_assign_rhs1(statement));
    } else if (gcall *call = dyn_cast<gcall *>(statement)) {
      if (keeps_no_argument(call)) return;
      // A result that goes to memory, such as a structure, may hold any argument.
      bool stores_result = gimple_store_p(call);
      for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (stores_result ||
            !(gimple_call_arg_flags(call, i) & (EAF_UNUSED | EAF_NO_DIRECT_ESCAPE)))
          add(gimple_call_arg(call, i));
      // A result that is built in place knows its own address.
      if (stores_result && TREE_ADDRESSABLE(TREE_TYPE(gimple_call_lhs(call))))
        add_place(gimple_call_lhs(call));
    }
  }

  std::set<tree> variables() {
    while (!pending_.empty()) {
      gimple *definition = SSA_NAME_DEF_STMT(pending_.back());
      pending_.pop_back();
      add_sources(definition);
    }
    return variables_;
  }

private:
  void add(tree value) {
    if (!value) return;
    if (TREE_CODE(value) == SSA_NAME) {
      if (bitmap_set_bit(seen_, static_cast<int>(SSA_NAME_VERSION(value))))
        pending_.push_back(value);
    } else if (TREE_CODE(value) == ADDR_EXPR) {
      add_place(TREE_OPERAND(value, 0));
    } else if (TREE_CODE(value) == CONSTRUCTOR) {
      for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++) add(CONSTRUCTOR_ELT(value, i)->value);
    } else if (TREE_CODE(value) == VIEW_CONVERT_EXPR || TREE_CODE(value) == BIT_FIELD_REF) {
      add(TREE_OPERAND(value, 0));
    }
  }

  // Adds the address of a place in memory.
  void add_place(tree place) {
    tree base = get_base_address(place);
    if (base && DECL_P(base)) variables_.insert(base);
    if (base && (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF))
      add(TREE_OPERAND(base, 0));
  }

  void add_sources(gimple *definition) {
    if (gphi *merge = dyn_cast<gphi *>(definition)) {
      for (unsigned i = 0; i < gimple_phi_num_args(merge); i++) add(gimple_phi_arg_def(merge, i));
    } else if (gcall *call = dyn_cast<gcall *>(definition)) {
      if (TYPE_PRECISION(TREE_TYPE(gimple_call_lhs(call))) != POINTER_SIZE) return;
      for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (!(gimple_call_arg_flags(call, i) & EAF_NOT_RETURNED_DIRECTLY))
          add(gimple_call_arg(call, i));
    } else if (gasm *assembly = dyn_cast<gasm *>(definition)) {
      for (unsigned i = 0; i < gimple_asm_ninputs(assembly); i++)
        add(TREE_VALUE(gimple_asm_input_op(assembly, i)));
    } else if (is_gimple_assign(definition)) {
      tree_code code = gimple_assign_rhs_code(definition);
      if (code == POINTER_DIFF_EXPR || TREE_CODE_CLASS(code) == tcc_comparison) return;
      for (unsigned i = 1; i < gimple_num_ops(definition); i++) add(gimple_op(definition, i));
    }
  }

  auto_bitmap seen_;
  std::vector<tree> pending_;
  std::set<tree> variables_;
};

} // namespace

std::set<tree> escaping_variables(function *fn) {
  Escapes escapes;
  for_each_statement(fn, [&](gimple *statement) { escapes.add_statement(statement); });
  return escapes.variables();
}

} // namespace rettoken
