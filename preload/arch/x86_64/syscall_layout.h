/* Sizes that syscall_trampolines.S and the C beside it agree on. */
#ifndef RETTOKEN_ARCH_SYSCALL_LAYOUT_H
#define RETTOKEN_ARCH_SYSCALL_LAYOUT_H

#define SYSCALL_BYTES 2 /* of the instruction */

#define CLONE_PLACES 8 /* from which one run may start threads and processes */
#define CLONE_BYTES 16 /* of the code for each */

#define STUB_COUNT 128 /* of patched instructions */
#define STUB_BYTES 64

#endif
