/* Marks that stand in for return addresses on a stack. A return to a mark goes on to its target,
 * and so do unwinders. A mark that is still in its place shows that its call has not returned. */
#ifndef RETTOKEN_ARCH_X86_64_RETURN_MARKS_H
#define RETTOKEN_ARCH_X86_64_RETURN_MARKS_H

#define PLAIN_MARKS 256
/* These follow the plain ones. A return to one also unblocks SIGTRAP, and has the processor raise
 * that signal after each instruction. */
#define STEPPING_MARKS 256
#define RETURN_MARK_BYTES 16

#ifndef __ASSEMBLER__
#include "common/range.h"

extern const char return_marks[] __attribute__((visibility("hidden")));
extern const char return_marks_end[] __attribute__((visibility("hidden")));
extern uintptr_t return_mark_targets[PLAIN_MARKS + STEPPING_MARKS]
    __attribute__((visibility("hidden")));

static inline uintptr_t return_mark(size_t index) {
  return (uintptr_t)return_marks + index * RETURN_MARK_BYTES;
}

/* All the code that runs between a return to a mark and its target. */
static inline struct range return_marks_code(void) {
  return (struct range){(uintptr_t)return_marks, (uintptr_t)return_marks_end};
}
#endif

#endif
