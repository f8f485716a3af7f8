// One array that holds a function's address-taken variables, with redzones between them.
//
//   | header | redzone | variable, padding | redzone | variable, padding | redzone |
#ifndef RETTOKEN_PLUGIN_REDZONES_FRAME_H
#define RETTOKEN_PLUGIN_REDZONES_FRAME_H

#include "gcc-plugin/redzones/region.h"

namespace rettoken {

// A variable's place in the frame.
struct Slot {
  tree variable;
  HOST_WIDE_INT offset, size;
  bool scoped; // it is poisoned when its scope ends

  HOST_WIDE_INT padded_end() const { return offset + ROUND_UP(size, 8); }
};

// A function has up to two frames: one for the variables that stay on the stack, and one for those
// that may go to a fake frame. The second has an array too, for when the runtime gives it none.
struct Frame {
  tree array = NULL_TREE;
  tree anchor = NULL_TREE;  // as in rettoken_fake_frame; null if the frame is always the array
  tree address = NULL_TREE; // of the frame in use: the array's, or the anchor's value
  HOST_WIDE_INT size = 0, alignment = 16;
  std::vector<Slot> slots;       // by rising offset
  std::map<tree, size_t> places; // the index in `slots`, by variable

  const Slot *find(tree variable) const {
    auto place = places.find(variable);
    return place == places.end() ? nullptr : &slots[place->second];
  }
  // The slot's variable, as a part of the frame at `base`, which by default is `address`.
  tree reference(const Slot &slot, tree base = NULL_TREE) const;
};

std::vector<Frame> lay_out_frames(function *fn);

// Where the frame is needed. A frame that cannot be fake is set up on entry.
Region region_of(function *fn, const Frame &frame);

// Points every use of the frame's variables, but for their scope marks, into the frame. It
// leaves statements on edges, which the caller must commit.
void move_into_frame(function *fn, const Frame &frame, const Region &region);

// Writes the frame's rettoken_frame to the unit's output, and returns its label.
std::string describe_frame(function *fn, const Frame &frame);

} // namespace rettoken

#endif
