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
  // `array` is the variable that holds the whole frame.
  FrameCode(tree array, HOST_WIDE_INT size);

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
  gasm *build(location_t where) { return code_.build(where); }

private:
  void load_first_token();
  void add_to_r11(long amount);

  Asm code_;
  bool vectors_, marks_loaded_ = false;
};

} // namespace rettoken

#endif
