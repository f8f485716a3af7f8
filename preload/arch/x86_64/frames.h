/* The layout of stack frames, and the numbers by which unwind tables name registers. */
#ifndef RETTOKEN_ARCH_X86_64_FRAMES_H
#define RETTOKEN_ARCH_X86_64_FRAMES_H

#include <setjmp.h>
#include <stdint.h>

/* DWARF's numbers for the frame pointer, the stack pointer and the return address. */
enum { DWARF_BP = 6, DWARF_SP = 7, DWARF_RETURN_ADDRESS = 16 };

/* Its numbers for the registers that a call preserves: %rbx, %rbp and %r12 to %r15. */
#define DWARF_CALLEE_SAVED 3, 6, 12, 13, 14, 15

/* The units in which unwind tables count code and stack. */
enum { DWARF_CODE_ALIGNMENT = 1, DWARF_DATA_ALIGNMENT = -8 };

/* A call stores its return address this far below the caller's stack pointer. */
enum { RETURN_ADDRESS_BELOW_CFA = 8 };

/* What a frame pointer, such as __builtin_frame_address(0), points to. */
struct frame_record {
  const struct frame_record *caller; /* of use only if the caller keeps a frame pointer too */
  uintptr_t return_address;
};

/* The stack pointer that the caller will have after the return. */
static inline uintptr_t frame_callers_sp(const struct frame_record *frame) {
  return (uintptr_t)(frame + 1);
}

/* The stack pointer that a longjmp to this buffer will set. glibc keeps it in word 6, XORed with
 * the thread's pointer guard and rotated. */
static inline uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer) {
  uintptr_t guard, mangled = buffer->__jmpbuf[6];
  __asm__("mov %%fs:0x30, %0" : "=r"(guard));
  return (mangled >> 17 | mangled << 47) ^ guard;
}

/* For a function whose callers may have left the stack misaligned. */
#define REALIGNS_STACK __attribute__((force_align_arg_pointer))

/* Placed after a call, keeps the compiler from making it a jump. It costs no instruction. */
#define FORBID_TAIL_CALL() __asm__ volatile("")

#endif
