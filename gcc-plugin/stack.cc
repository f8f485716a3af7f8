// Writes a frame's tokens on entry and clears them before each return; poisons variables whose
// scope has ended; and gives each alloca and variable-length array its redzones.
//
// Tokens are written by asm statements: the optimisers would take such stores for dead, and could
// leave a token in a register. Frames left in any other way are the runtime's business.
#include "emit.h"
#include "frame.h"
#include "plugin.h"
#include "scopes.h"

namespace rettoken {
namespace {

// Larger variables are poisoned by the runtime.
const HOST_WIDE_INT largest_inline_scope = 64;
// Only so much of a gap that an over-aligned variable leaves is poisoned, at each of its ends.
const HOST_WIDE_INT widest_redzone = 256;
// As under ASan, which code that tests __SANITIZE_ADDRESS__ may count on.
const HOST_WIDE_INT alloca_alignment = 32;

using Words = std::map<HOST_WIDE_INT, int>; // tags, by offset in the frame

// In mode tree the runtime poisons all of a frame.
bool in_tree() { return settings.mode == Mode::tree; }

bool padded(const Slot &slot) { return settings.mode == Mode::token && slot.size % 8 != 0; }

void add_words(Words *words, HOST_WIDE_INT from, HOST_WIDE_INT to, int kind) {
  for (HOST_WIDE_INT offset = from; offset < to; offset += 8)
    if (offset < from + widest_redzone || offset >= to - widest_redzone)
      (*words)[offset] = kind << RETTOKEN_KIND_SHIFT;
}

Words redzones_of(const Frame &frame) {
  Words words;
  HOST_WIDE_INT from = sizeof(rettoken_frame_header);
  for (const Slot &slot : frame.slots) {
    add_words(&words, from, slot.offset, RETTOKEN_STACK);
    from = slot.padded_end();
  }
  add_words(&words, from, frame.size, RETTOKEN_STACK);
  words.begin()->second = RETTOKEN_FRAME << RETTOKEN_KIND_SHIFT;
  for (const Slot &slot : frame.slots)
    if (padded(slot)) words[slot.padded_end()] |= static_cast<int>(slot.size % 8);
  return words;
}

Words words_of(const Slot &slot) {
  Words words;
  add_words(&words, slot.offset, slot.padded_end(), RETTOKEN_SCOPE);
  return words;
}

// The token for a word, less the token with tag 0 for the frame's first word.
long token_offset(const Words &words, HOST_WIDE_INT offset) {
  return (offset << RETTOKEN_ADDRESS_SHIFT) + words.at(offset);
}

// An asm statement on the frame. %0 is a scratch vector and %1 the frame's address.
class FrameAsm : public Asm {
public:
  explicit FrameAsm(const Frame &frame) : vectors_(TARGET_SSE2 && frame.size < (1 << 26)) {
    if (vectors_)
      scratch("=&x", build_vector_type(long_long_integer_type_node, 2));
    else
      scratch("=&r", long_long_integer_type_node);
    input("r", build_fold_addr_expr(frame.array)).clobber("r11").clobber("memory");
  }

  void write_tokens(const Words &words) {
    load_first_token();
    if (vectors_) line("%vmovq %%r11, %0").line("%vpunpcklqdq %0, %d0");
    long low = 0, high = 0, single = 0;
    for_each_store(words, [&](HOST_WIDE_INT offset, bool pair) {
      long first = token_offset(words, offset);
      if (!pair) {
        add_to_r11(first - single);
        line(format("mov %%%%r11, %ld(%%1)", offset));
        single = first;
        return;
      }
      long second = token_offset(words, offset + 8);
      line(format("%%vpaddq %s(%%%%rip), %%d0", constant(first - low, second - high).c_str()));
      line(format("%%vmovdqu %%0, %ld(%%1)", offset));
      low = first;
      high = second;
    });
    // A token left in a register could be spilled to its own address later.
    if (vectors_) line("%vpxor %0, %d0");
    line("xor %%r11d, %%r11d");
  }

  void clear(const Words &words) {
    if (vectors_) line("%vpxor %0, %d0");
    for_each_store(words, [&](HOST_WIDE_INT offset, bool pair) {
      line(format(pair ? "%%vmovdqu %%0, %ld(%%1)" : "movq $0, %ld(%%1)", offset));
    });
  }

  // The variable has no value yet, so its whole last word takes the mark.
  void pad(const Slot &slot) {
    if (!padded(slot)) return;
    if (!marks_loaded_) line(format("movabs $%#lx, %%%%r11", 0x0101010101010101UL * RETTOKEN_MARK));
    marks_loaded_ = true;
    line(format("mov %%%%r11, %ld(%%1)", slot.padded_end() - 8));
  }

  // GCC marks the start of a scope again at labels, where the variable may be live.
  void revive(const Slot &slot) {
    Words words = words_of(slot);
    load_first_token();
    add_to_r11(token_offset(words, slot.offset));
    line(format("sub %ld(%%1), %%%%r11", slot.offset)).line("jne .Lrettoken_live%=");
    clear(words);
    pad(slot);
    line(".Lrettoken_live%=:").line("xor %%r11d, %%r11d");
  }

private:
  void load_first_token() {
    line("mov %1, %%r11").line(format("shl $%d, %%%%r11", RETTOKEN_ADDRESS_SHIFT));
    line("add __rettoken_this_module(%%rip), %%r11");
  }

  void add_to_r11(long amount) {
    for (; amount > INT_MAX; amount -= INT_MAX) line(format("add $%d, %%%%r11", INT_MAX));
    line(format("add $%ld, %%%%r11", amount));
  }

  // Covers the words with 16-byte stores where it can; the last of a run may overlap another.
  template <typename Store> void for_each_store(const Words &words, Store store) {
    HOST_WIDE_INT done = 0;
    for (auto &word : words) {
      HOST_WIDE_INT offset = word.first;
      if (offset < done) continue;
      bool ahead = vectors_ && words.count(offset + 8),
           behind = vectors_ && words.count(offset - 8);
      store(!ahead && behind ? offset - 8 : offset, ahead || behind);
      done = offset + (ahead ? 16 : 8);
    }
  }

  static std::string constant(long low, long high) {
    static std::map<std::pair<long, long>, std::string> labels;
    std::string &label = labels[{low, high}];
    if (label.empty()) {
      label = format(".Lrettoken_step%zu", labels.size());
      write_assembly(format("\t.pushsection .rodata.cst16,\"aM\",@progbits,16\n\t.balign 16\n"
                            "%s:\t.quad %ld, %ld\n\t.popsection\n",
                            label.c_str(), low, high));
    }
    return label;
  }

  bool vectors_, marks_loaded_ = false;
};

tree return_address(gimple_seq *steps) {
  gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS), 1,
                                  build_zero_cst(unsigned_type_node));
  gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
  gimple_seq_add_stmt(steps, call);
  return gimple_call_lhs(call);
}

gimple_seq entry_of(function *fn, const Frame &frame) {
  gimple_seq steps = nullptr;
  FrameAsm code(frame);
  code.input("r", return_address(&steps));
  code.line("lea " + describe_frame(fn, frame) + "(%%rip), %%r11").line("mov %%r11, (%1)");
  code.line("mov %2, 8(%1)");
  for (const Slot &slot : frame.slots) code.pad(slot);
  if (!in_tree()) code.write_tokens(redzones_of(frame));
  gimple_seq_add_stmt(&steps, code.build(fn->function_start_locus));
  if (in_tree())
    gimple_seq_add_stmt(&steps, runtime_call("frame_begin", {build_fold_addr_expr(frame.array)},
                                             fn->function_start_locus));
  if (settings.uninit)
    gimple_seq_add_stmt(&steps, runtime_call("fill_frame", {build_fold_addr_expr(frame.array)},
                                             fn->function_start_locus));
  for (const Slot &slot : frame.slots) {
    if (TREE_CODE(slot.variable) != PARM_DECL) continue;
    tree value = slot.variable;
    if (is_gimple_reg_type(TREE_TYPE(value))) {
      value = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
      gimple_seq_add_stmt(&steps, gimple_build_assign(value, slot.variable));
    }
    gimple_seq_add_stmt(&steps, gimple_build_assign(frame.reference(slot), value));
  }
  return steps;
}

gimple *change_scope(const Frame &frame, const Slot &slot, bool ends, location_t where) {
  if (slot.size > largest_inline_scope || in_tree() || (settings.uninit && !ends)) {
    std::vector<tree> arguments = {build_fold_addr_expr(frame.reference(slot)),
                                   build_int_cst(size_type_node, slot.size)};
    if (in_tree()) return runtime_call(ends ? "scope_out" : "scope_in", arguments, where);
    if (!ends) arguments.push_back(build_int_cst(integer_type_node, padded(slot)));
    return runtime_call(ends ? "scope_end" : "scope_begin", arguments, where);
  }
  FrameAsm code(frame);
  if (ends)
    code.write_tokens(words_of(slot));
  else
    code.revive(slot);
  return code.build(where);
}

gimple_seq exit_of(const Frame &frame, location_t where) {
  if (in_tree())
    return runtime_call(
        "frame_end", {build_fold_addr_expr(frame.array), build_int_cst(size_type_node, frame.size)},
        where);
  gimple_seq steps = nullptr;
  Words words = redzones_of(frame);
  for (const Slot &slot : frame.slots) {
    if (slot.scoped && slot.size > largest_inline_scope)
      gimple_seq_add_stmt(&steps, change_scope(frame, slot, false, where));
    else if (slot.scoped)
      add_words(&words, slot.offset, slot.padded_end(), RETTOKEN_SCOPE);
  }
  FrameAsm code(frame);
  code.clear(words);
  gimple_seq_add_stmt(&steps, code.build(where));
  return steps;
}

// Calls leave(statement) on each statement that gives up the function's frame. Other tail calls
// become ordinary calls, since the tokens must be cleared after them.
template <typename Visitor> void for_each_exit(function *fn, Visitor leave) {
  for_each_statement(fn, [&](gimple *statement) {
    gcall *call = dyn_cast<gcall *>(statement);
    if (gimple_code(statement) == GIMPLE_RETURN || (call && must_tail_call(call)))
      leave(statement);
    else if (call)
      gimple_call_set_tail(call, false);
  });
}

void insert_at_entry(function *fn, gimple_seq steps) {
  gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fn)), steps);
}

void protect_variables(function *fn) {
  remove_unobserved_scope_ends(fn);
  Frame frame = lay_out_frame(fn);
  if (!frame.array) return;
  move_into_frame(fn, frame);
  for_each_statement(fn, [&](gimple *statement) {
    const Slot *slot = frame.find(marked_variable(statement));
    if (slot && slot->scoped)
      insert_before(statement,
                    change_scope(frame, *slot, ends_scope(statement), gimple_location(statement)));
  });
  for_each_exit(fn,
                [&](gimple *exit) { insert_before(exit, exit_of(frame, gimple_location(exit))); });
  insert_at_entry(fn, entry_of(fn, frame));
}

// Turns  block = alloca(size)  into a larger alloca with the block in its middle.
void widen_alloca(gcall *old, tree last) {
  HOST_WIDE_INT alignment = alloca_alignment;
  if (gimple_call_num_args(old) > 1)
    alignment = std::max(alignment, tree_to_shwi(gimple_call_arg(old, 1)) / BITS_PER_UNIT);
  HOST_WIDE_INT margin = std::max<HOST_WIDE_INT>(alignment, RETTOKEN_ALLOCA_MARGIN);
  gimple_seq before = nullptr, after = nullptr;
  tree size = value_of(fold_convert(size_type_node, gimple_call_arg(old, 0)), &before);
  tree extra = build_int_cst(size_type_node, margin + RETTOKEN_ALLOCA_MARGIN);
  // Rounded, so that blocks of one size are evenly spaced.
  tree widened = round_up(fold_build2(PLUS_EXPR, size_type_node, size, extra), alloca_alignment);
  gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_ALLOCA_WITH_ALIGN), 2,
                                  value_of(widened, &before), size_int(alignment * BITS_PER_UNIT));
  tree block = gimple_call_lhs(old), whole = make_ssa_name(ptr_type_node);
  gimple_call_copy_flags(call, old);
  gimple_call_set_lhs(call, whole);
  gimple_set_location(call, gimple_location(old));
  suppress_warning(call);
  gimple_seq_add_stmt(&before, call);
  insert_before(old, before);

  gimple_seq_add_stmt(&after,
                      gimple_build_assign(block, POINTER_PLUS_EXPR, whole, size_int(margin)));
  tree caller = return_address(&after);
  gimple_seq_add_stmt(&after,
                      runtime_call("alloca", {block, size, build_fold_addr_expr(last), caller},
                                   gimple_location(call)));
  gimple_stmt_iterator at = gsi_for_stmt(old);
  gsi_insert_seq_before(&at, after, GSI_SAME_STMT);
  unlink_stmt_vdef(old);
  gsi_remove(&at, true);
}

void protect_allocas(function *fn) {
  std::vector<gcall *> allocas;
  for_each_statement(fn, [&](gimple *statement) {
    if (gimple_alloca_call_p(statement) && !stmt_ends_bb_p(statement) &&
        TREE_CODE(gimple_call_lhs(statement)) == SSA_NAME)
      allocas.push_back(as_a<gcall *>(statement));
  });
  if (allocas.empty()) return;
  tree last = create_tmp_var(ptr_type_node, "last_alloca");
  TREE_ADDRESSABLE(last) = 1;
  for (gcall *call : allocas) widen_alloca(call, last);
  auto release = [&](gimple *statement, tree limit) {
    insert_before(statement, runtime_call("alloca_release", {build_fold_addr_expr(last), limit},
                                          gimple_location(statement)));
  };
  for_each_statement(fn, [&](gimple *statement) {
    if (gimple_call_builtin_p(statement, BUILT_IN_STACK_RESTORE))
      release(statement, gimple_call_arg(statement, 0));
  });
  for_each_exit(fn, [&](gimple *exit) { release(exit, build_all_ones_cst(ptr_type_node)); });
  insert_at_entry(fn, gimple_build_assign(last, null_pointer_node));
}

} // namespace

void protect_stack(function *fn) {
  if (!param_asan_stack) return;
  protect_variables(fn);
  protect_allocas(fn);
}

} // namespace rettoken
