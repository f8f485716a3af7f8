/* Fake frames for the token modes, which find the use of a variable after its function has
 * returned. A function keeps here the variables whose address escapes, and leaves them poisoned.
 *
 * Each thread has a pool of frames for each function, and the calls take those in turn. A frame
 * never goes to another function. So its redzones are written once, a hot function stays in the
 * cache, and no number of other calls can take the poison away. */
#ifndef RETTOKEN_POISON_FAKE_FRAMES_H
#define RETTOKEN_POISON_FAKE_FRAMES_H

#include "base/sys.h"
#include "rettoken-abi.h"

/* For each module that is loaded. `wanted` says whether calls get fake frames from now on. */
void fake_frames_add_module(const struct rettoken_module *module, bool wanted);

/* All the memory that the calling thread's frames may lie in. */
struct range fake_frames_own_area(void);

/* The memory for fake frames that holds `address`; empty if there is none. */
struct range fake_frames_area_holding(uintptr_t address);

/* The number of the thread that has that memory, or had it last. The calling thread's, for any
 * other address. */
unsigned fake_frames_thread_of(uintptr_t address);

static inline bool fake_frame_has_returned(const struct rettoken_frame_header *header) {
  return !((const struct rettoken_fake_frame *)header)[-1].anchor;
}

/* Whether a function may have returned with a variable that it had poisoned by hand. */
extern bool fake_frames_hold_pools;

/* Tells that the calling thread leaves functions without a return, as by longjmp. */
void fake_frames_note_jump(void);

/* Visits the frames in use, of all threads. No other thread may be running. */
void fake_frames_for_each_live(void (*visit)(struct range));

/* Leaves the calling thread's frames, with their poison, to a later thread. */
void fake_frames_end_thread(void);

#endif
