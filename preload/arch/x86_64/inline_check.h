/* The machine code of the plugin's inline check, which rettoken-abi.h shows: a compare and a branch
 * in the program's code, and a cold half elsewhere that calls the slow path, slow_path.S. */
#ifndef RETTOKEN_ARCH_X86_64_INLINE_CHECK_H
#define RETTOKEN_ARCH_X86_64_INLINE_CHECK_H

#include "common/range.h"

#include <ucontext.h>

/* Finds out how the slow paths are to save the vector registers. Call before any check runs. */
void slow_path_init(void);

/* The slow path calls this, with all registers saved, for a byte that seems to be poisoned.
 * `description` is made of RETTOKEN_ACCESS fields. intercept/check.c defines it. */
void check_byte(uintptr_t byte, unsigned description);

/* For a SIGSEGV handler. If the slow path has faulted on the word that it examines, this sends the
 * thread on to check_byte and returns true. So it does for the search of clean_range.S, which then
 * answers no. */
bool slow_path_recover(ucontext_t *context);

/* Where a check goes on: `cold` if it has seen the mark, and otherwise `back`. */
struct check_exits {
  uintptr_t cold, back;
};

/* Returns whether `address` is that of a check's compare. It may be wild, so `readable` is asked
 * before any memory is read. */
bool inline_check_decode(uintptr_t address, bool (*readable)(uintptr_t), struct check_exits *exits);

/* Finds the checks in `code` one by one, and returns the next one's branch; or an empty range after
 * the last. `*cursor` starts as code.start. */
struct range inline_check_next_branch(struct range code, uintptr_t *cursor);

/* Turns a check off. Its branch must be writable. */
void inline_check_remove_branch(struct range branch);

#endif
