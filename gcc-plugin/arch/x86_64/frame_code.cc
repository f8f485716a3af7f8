// In these statements %0 is a scratch register, a vector if there are any, and %1 is the address of
// the frame. Tokens differ by constants, so one is worked out in %r11, and the others by adding to
// it.
#include "gcc-plugin/arch/x86_64/frame_code.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

// The token for a word, less the token with tag 0 for the frame's first word.
long token_offset(const Words &words, HOST_WIDE_INT offset) {
  return (offset << RETTOKEN_ADDRESS_SHIFT) + words.at(offset);
}

// Calls store(offset, pair) for stores that cover the words: of 16 bytes (a pair) where it can, and
// otherwise of 8. The last store to a row of adjacent words may overlap the one before.
template <typename Store> void for_each_store(const Words &words, bool vectors, Store store) {
  HOST_WIDE_INT done = 0;
  for (auto &word : words) {
    HOST_WIDE_INT offset = word.first;
    if (offset < done) continue;
    bool ahead = vectors && words.count(offset + 8), behind = vectors && words.count(offset - 8);
    store(!ahead && behind ? offset - 8 : offset, ahead || behind);
    done = offset + (ahead ? 16 : 8);
  }
}

// The label of a vector constant, which is written once for each unit.
std::string constant(long low, long high) {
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

} // namespace

FrameCode::FrameCode(tree address, HOST_WIDE_INT size) : vectors_(TARGET_SSE2 && size < (1 << 26)) {
  if (vectors_)
    code_.scratch("=&x", build_vector_type(long_long_integer_type_node, 2));
  else
    code_.scratch("=&r", long_long_integer_type_node);
  code_.input("r", unshare_expr(address)).clobber("r11").clobber("memory");
}

void FrameCode::write_header(const std::string &label, tree return_address) {
  code_.input("r", return_address);
  code_.line("lea " + label + "(%%rip), %%r11").line("mov %%r11, (%1)");
  code_.line(format("mov %%%d, 8(%%1)", operands_++));
}

void FrameCode::write_tokens(const Words &words) {
  if (words.empty()) return;
  load_first_token();
  if (vectors_) code_.line("%vmovq %%r11, %0").line("%vpunpcklqdq %0, %d0");
  long low = 0, high = 0, single = 0;
  for_each_store(words, vectors_, [&](HOST_WIDE_INT offset, bool pair) {
    long first = token_offset(words, offset);
    if (!pair) {
      add_to_r11(first - single);
      code_.line(format("mov %%%%r11, %ld(%%1)", offset));
      single = first;
      return;
    }
    long second = token_offset(words, offset + 8);
    code_.line(format("%%vpaddq %s(%%%%rip), %%d0", constant(first - low, second - high).c_str()));
    code_.line(format("%%vmovdqu %%0, %ld(%%1)", offset));
    low = first;
    high = second;
  });
  // A token left in a register could later be spilled to the very word that it is valid for, and
  // would poison that word.
  if (vectors_) code_.line("%vpxor %0, %d0");
  code_.line("xor %%r11d, %%r11d");
}

void FrameCode::clear(const Words &words) {
  if (vectors_) code_.line("%vpxor %0, %d0");
  for_each_store(words, vectors_, [&](HOST_WIDE_INT offset, bool pair) {
    code_.line(format(pair ? "%%vmovdqu %%0, %ld(%%1)" : "movq $0, %ld(%%1)", offset));
  });
}

void FrameCode::mark_padding(HOST_WIDE_INT word) {
  if (!marks_loaded_)
    code_.line(format("movabs $%#lx, %%%%r11", 0x0101010101010101UL * RETTOKEN_MARK));
  marks_loaded_ = true;
  code_.line(format("mov %%%%r11, %ld(%%1)", word));
}

void FrameCode::begin_scope(const Words &words, std::optional<HOST_WIDE_INT> padded_word) {
  HOST_WIDE_INT first = words.begin()->first;
  load_first_token();
  add_to_r11(token_offset(words, first));
  code_.line(format("sub %ld(%%1), %%%%r11", first)).line("jne .Lrettoken_live%=");
  clear(words);
  if (padded_word) mark_padding(*padded_word);
  code_.line(".Lrettoken_live%=:").line("xor %%r11d, %%r11d");
}

void FrameCode::if_fake(tree array) {
  code_.input("m", byte_at(build_fold_addr_expr(array), 0));
  int real = operands_++;
  code_.portable_line(format("lea {%%%d, %%%%r11|r11, %%%d}", real, real));
  code_.line("cmp %%r11, %1").line("je .Lrettoken_real%=");
}

void FrameCode::otherwise(bool or_new) {
  if (or_new) code_.line("cmpq $0, (%1)");
  code_.line(or_new ? "jne .Lrettoken_done%=" : "jmp .Lrettoken_done%=");
  code_.line(".Lrettoken_real%=:");
}

void FrameCode::skip_if_absent() { code_.line("test %1, %1").line("je .Lrettoken_done%="); }

void FrameCode::end_if() { code_.line(".Lrettoken_done%=:"); }

void FrameCode::fill(const Words &words) {
  if (words.empty()) return;
  auto bytes = static_cast<long>(0x0101010101010101UL * RETTOKEN_DEFAULT_FILL);
  if (vectors_)
    code_.line(format("%%vmovdqa %s(%%%%rip), %%0", constant(bytes, bytes).c_str()));
  else
    code_.line(format("movabs $%ld, %%0", bytes));
  for_each_store(words, vectors_, [&](HOST_WIDE_INT offset, bool pair) {
    const char *move = pair ? "%vmovdqu" : vectors_ ? "%vmovq" : "mov";
    code_.line(format("%s %%0, %ld(%%1)", move, offset));
  });
}

void FrameCode::give_back() {
  long offset = offsetof(rettoken_fake_frame, anchor) - sizeof(rettoken_fake_frame);
  code_.line(format("movq $0, %ld(%%1)", offset));
}

gasm *load_label(const std::string &label, tree *result) {
  Asm code;
  code.scratch("=r", ptr_type_node).line("lea " + label + "(%%rip), %0");
  gasm *load = code.build(UNKNOWN_LOCATION);
  *result = TREE_VALUE(gimple_asm_output_op(load, 0));
  return load;
}

// Puts in %r11 the token with tag 0 for the frame's first word.
void FrameCode::load_first_token() {
  code_.line("mov %1, %%r11").line(format("shl $%d, %%%%r11", RETTOKEN_ADDRESS_SHIFT));
  code_.line("add __rettoken_this_module(%%rip), %%r11");
}

void FrameCode::add_to_r11(long amount) {
  for (; amount > INT_MAX; amount -= INT_MAX) code_.line(format("add $%d, %%%%r11", INT_MAX));
  code_.line(format("add $%ld, %%%%r11", amount));
}

} // namespace rettoken
