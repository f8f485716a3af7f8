// Writes a frame's tokens on entry and clears them before each return; poisons variables whose
// scope has ended; and gives each alloca and variable-length array its redzones.
//
// Tokens are written by asm statements: the optimisers would take such stores for dead, and could
// leave a token in a register. A frame that is left without a return, as by longjmp or an
// exception, keeps its tokens, and the runtime tells that they are stale.
//
// A fake frame keeps its redzones from one call to the next. Its variables are cleared on entry,
// and poisoned at the return.
#include "gcc-plugin/arch/x86_64/frame_code.h"
#include "gcc-plugin/base/scopes.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/redzones/frame.h"
#include "gcc-plugin/redzones/redzones.h"

namespace rettoken {
namespace {

// The largest variable that inline code poisons at the end of its scope; the runtime does the rest.
const HOST_WIDE_INT largest_inline_scope = 64;
// Only so much of a gap that an over-aligned variable leaves is poisoned, at each of its ends.
const HOST_WIDE_INT widest_redzone = 256;
// ASan aligns every alloca to this, and code that tests __SANITIZE_ADDRESS__ may count on it.
const HOST_WIDE_INT alloca_alignment = 32;

// Whether calls of the runtime poison the frame, as in mode tree, and no code writes tokens.
bool runtime_poisons() { return settings.mode->checks == CHECKS_CALLS; }

// Whether the variable ends within a word, and the rest of that word is to be poisoned.
bool padded(const Slot &slot) {
  return settings.mode->checks == CHECKS_TOKENS && settings.mode->exact && slot.size % 8 != 0;
}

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

bool is_large(const Slot &slot) { return slot.size > RETTOKEN_LARGE_VARIABLE; }

// The words of a fake frame's variables, less those that the runtime looks after.
Words small_variables_of(const Frame &frame) {
  Words words;
  for (const Slot &slot : frame.slots)
    if (!is_large(slot)) add_words(&words, slot.offset, slot.padded_end(), RETTOKEN_SCOPE);
  return words;
}

// The offset of the word that a variable shares with its padding, if that padding is poisoned.
std::optional<HOST_WIDE_INT> padded_word(const Slot &slot) {
  return padded(slot) ? std::optional(slot.padded_end() - 8) : std::nullopt;
}

tree return_address(gimple_seq *steps) {
  gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS), 1,
                                  build_zero_cst(unsigned_type_node));
  gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
  gimple_seq_add_stmt(steps, call);
  return gimple_call_lhs(call);
}

tree address_of_label(const std::string &label, gimple_seq *steps) {
  tree address;
  gimple_seq_add_stmt(steps, load_label(label, &address));
  return address;
}

// Asks the runtime for a fake frame, and sets the frame's address.
void choose_frame(const Frame &frame, const std::string &layout, location_t where,
                  gimple_seq *steps) {
  gimple_seq_add_stmt(steps, gimple_build_assign(frame.anchor, build_fold_addr_expr(frame.array)));
  std::vector<tree> arguments = {address_of_label(layout, steps),
                                 build_fold_addr_expr(frame.anchor),
                                 build_int_cst(size_type_node, frame.alignment)};
  gimple_seq_add_stmt(steps, runtime_call("fake_begin", arguments, where));
  gimple_seq_add_stmt(steps, SSA_NAME_DEF_STMT(frame.address));
}

// The code for the function's entry: it poisons the frame, and copies protected parameters into it.
// `layout` is the label of its rettoken_frame.
gimple_seq entry_of(function *fn, const Frame &frame, const std::string &layout) {
  gimple_seq steps = nullptr;
  FrameCode code(frame.address, frame.size);
  if (frame.anchor) {
    choose_frame(frame, layout, fn->function_start_locus, &steps);
    code.if_fake(frame.array);
    code.fill(small_variables_of(frame));
    code.otherwise(true);
  }
  code.write_header(layout, return_address(&steps));
  if (!runtime_poisons()) code.write_tokens(redzones_of(frame));
  if (frame.anchor) code.end_if();
  for (const Slot &slot : frame.slots)
    if (auto word = padded_word(slot)) code.mark_padding(*word);
  gimple_seq_add_stmt(&steps, code.build(fn->function_start_locus));
  if (runtime_poisons())
    gimple_seq_add_stmt(&steps, runtime_call("frame_begin", {build_fold_addr_expr(frame.array)},
                                             fn->function_start_locus));
  if (settings.mode->probes)
    gimple_seq_add_stmt(&steps, runtime_call("fill_frame", {unshare_expr(frame.address)},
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

// The code that poisons a variable if its scope `ends`, and otherwise makes it usable.
gimple_seq change_scope(const Frame &frame, const Slot &slot, bool ends, location_t where) {
  gimple_seq steps = nullptr;
  if (slot.size > largest_inline_scope || runtime_poisons() || (settings.mode->probes && !ends)) {
    std::vector<tree> arguments = {value_of(build_fold_addr_expr(frame.reference(slot)), &steps),
                                   build_int_cst(size_type_node, slot.size)};
    const char *name = ends ? "scope_end" : "scope_begin";
    if (runtime_poisons())
      name = ends ? "scope_out" : "scope_in";
    else if (!ends)
      arguments.push_back(build_int_cst(integer_type_node, padded(slot)));
    gimple_seq_add_stmt(&steps, runtime_call(name, arguments, where));
    return steps;
  }
  FrameCode code(frame.address, frame.size);
  if (ends)
    code.write_tokens(words_of(slot));
  else
    code.begin_scope(words_of(slot), padded_word(slot));
  gimple_seq_add_stmt(&steps, code.build(where));
  return steps;
}

// The code for an exit of a function whose frame may be fake. Unless it is `sure` that the frame
// has been set up, the anchor tells.
gimple_seq fake_exit_of(const Frame &frame, const std::string &layout, bool sure,
                        location_t where) {
  gimple_seq steps = nullptr;
  tree address = sure ? frame.address : make_ssa_name(ptr_type_node);
  if (!sure) gimple_seq_add_stmt(&steps, gimple_build_assign(address, frame.anchor));
  if (std::any_of(frame.slots.begin(), frame.slots.end(), is_large)) {
    std::vector<tree> arguments = {address_of_label(layout, &steps), address,
                                   build_fold_addr_expr(frame.array)};
    gimple_seq_add_stmt(&steps, runtime_call("fake_end", arguments, where));
  }
  Words poison = redzones_of(frame);
  for (const Slot &slot : frame.slots)
    if (slot.scoped && !is_large(slot)) poison.merge(words_of(slot));
  FrameCode code(address, frame.size);
  if (!sure) code.skip_if_absent();
  code.if_fake(frame.array);
  code.write_tokens(small_variables_of(frame));
  code.give_back();
  code.otherwise(false);
  code.clear(poison);
  code.end_if();
  gimple_seq_add_stmt(&steps, code.build(where));
  return steps;
}

// The code for an exit of the function: it removes all of the frame's poison.
gimple_seq exit_of(const Frame &frame, location_t where) {
  if (runtime_poisons())
    return runtime_call(
        "frame_end", {build_fold_addr_expr(frame.array), build_int_cst(size_type_node, frame.size)},
        where);
  gimple_seq steps = nullptr;
  Words words = redzones_of(frame);
  for (const Slot &slot : frame.slots) {
    if (slot.scoped && slot.size > largest_inline_scope)
      gimple_seq_add_seq(&steps, change_scope(frame, slot, false, where));
    else if (slot.scoped)
      add_words(&words, slot.offset, slot.padded_end(), RETTOKEN_SCOPE);
  }
  FrameCode code(frame.address, frame.size);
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

// Whether the statement sends an exception on to the caller.
bool passes_exception_on(gimple *statement) {
  return gimple_code(statement) == GIMPLE_RESX && stmt_can_throw_external(cfun, statement);
}

void protect_frame(function *fn, const Frame &frame) {
  std::string layout = describe_frame(fn, frame);
  Region region = region_of(fn, frame);
  move_into_frame(fn, frame, region);
  auto leave = [&](gimple *exit) {
    basic_block block = gimple_bb(exit);
    location_t where = gimple_location(exit);
    if (!frame.anchor)
      insert_before(exit, exit_of(frame, where));
    else if (region.reaches(block))
      insert_before(exit, fake_exit_of(frame, layout, region.holds(block), where));
  };
  for_each_statement(fn, [&](gimple *statement) {
    if (frame.anchor && passes_exception_on(statement)) leave(statement);
    const Slot *slot = frame.find(marked_variable(statement));
    if (slot && slot->scoped && region.holds(gimple_bb(statement)))
      insert_before(statement,
                    change_scope(frame, *slot, ends_scope(statement), gimple_location(statement)));
  });
  for_each_exit(fn, leave);
  gsi_commit_edge_inserts();
  gimple_seq entry = entry_of(fn, frame, layout);
  if (region.start()) {
    gimple_stmt_iterator at = gsi_after_labels(region.start());
    gsi_insert_seq_before(&at, entry, GSI_SAME_STMT);
    entry = gimple_build_assign(frame.anchor, null_pointer_node);
  }
  insert_at_entry(fn, entry);
}

void protect_variables(function *fn) {
  remove_unobserved_scope_ends(fn);
  for (const Frame &frame : lay_out_frames(fn)) protect_frame(fn, frame);
}

// Turns  block = alloca(size)  into a larger alloca with the block in its middle. The runtime
// poisons the margins, and keeps a list of the function's blocks in the variable `last`.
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
