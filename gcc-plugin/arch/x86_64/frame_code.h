// Builds the asm statements that write and clear the tokens of a stack frame.
#ifndef RETTOKEN_PLUGIN_ARCH_FRAME_CODE_H
#define RETTOKEN_PLUGIN_ARCH_FRAME_CODE_H

#include "gcc-plugin/arch/x86_64/asm.h"

namespace rettoken {

// Words of a frame that are to hold tokens: the tag of each, by its offset in the frame.
using Words = std::map<HOST_WIDE_INT, int>;

// One asm statement under construction. Each method adds to it.
class FrameCode {
public:
  // `address` is that of the frame.
  FrameCode(tree address, HOST_WIDE_INT size);

  // Fills in the rettoken_frame_header. `label` is that of the frame's rettoken_frame.
  void write_header(const std::string &label, tree return_address);
  void write_tokens(const Words &words);
  void clear(const Words &words);
  // Poisons the padding in a variable's last word. The variable has no value yet, so every byte of
  // the word takes the mark.
  void mark_padding(HOST_WIDE_INT word);
  // Clears the `words` of a variable and marks its padding, but only if it is poisoned: GCC also
  // begins a scope at each label within it, where the variable may hold a value.
  void begin_scope(const Words &words, std::optional<HOST_WIDE_INT> padded_word);

  // For a frame that may be fake; `array` is the real one. The code that follows if_fake runs only
  // in a fake frame, and that after otherwise only in the real one, up to end_if. With
  // `or_new`, a fake frame whose header is still empty runs both.
  void if_fake(tree array);
  void otherwise(bool or_new);
  void end_if();
  // Skips to end_if if the frame's address is null.
  void skip_if_absent();
  // Replaces tokens with bytes that are neither a terminator nor a valid pointer.
  void fill(const Words &words);
  // Tells the runtime that the fake frame is free.
  void give_back();

  gasm *build(location_t where) { return code_.build(where); }

private:
  void load_first_token();
  void add_to_r11(long amount);

  Asm code_;
  int operands_ = 2;
  bool vectors_, marks_loaded_ = false;
};

// Sets `result` to the address of one of the unit's labels.
gasm *load_label(const std::string &label, tree *result);

} // namespace rettoken

#endif
