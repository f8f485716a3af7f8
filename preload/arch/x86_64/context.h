/* The registers of a thread that a signal has interrupted, as its handler gets them. A change takes
 * effect when the handler returns. */
#ifndef RETTOKEN_ARCH_X86_64_CONTEXT_H
#define RETTOKEN_ARCH_X86_64_CONTEXT_H

#include "arch/x86_64/syscall_layout.h"
#include "common/range.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

/* The ABI lets a function keep data this far below the stack pointer. */
enum { BYTES_BELOW_SP = 128 };

/* The kernel's names for a trap's number and for a bit of its error code. */
enum { X86_TRAP_PF = 14, X86_PF_WRITE = 2 };

static inline uintptr_t context_pc(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RIP];
}

static inline void context_set_pc(ucontext_t *context, uintptr_t pc) {
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

static inline uintptr_t context_sp(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RSP];
}

static inline void context_set_sp(ucontext_t *context, uintptr_t sp) {
  context->uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
}

static inline uintptr_t context_frame_pointer(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RBP];
}

/* For a thread at the first instruction of a function: where its return address is stored. */
static inline uintptr_t context_return_slot(const ucontext_t *context) {
  return context_sp(context);
}

/* Likewise: the stack pointer that the caller will have after the return. */
static inline uintptr_t context_callers_sp(const ucontext_t *context) {
  return context_sp(context) + sizeof(uintptr_t);
}

/* Other faults, as of a misaligned or non-canonical access, tell neither address nor direction. */
static inline bool context_is_page_fault(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_TRAPNO] == X86_TRAP_PF;
}

static inline uintptr_t context_fault_address(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_CR2];
}

static inline bool context_fault_is_write(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_ERR] & X86_PF_WRITE;
}

/* For a thread that has just made a system call: its result. */
static inline long context_syscall_result(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RAX];
}

static inline void context_set_syscall_result(ucontext_t *context, long result) {
  context->uc_mcontext.gregs[REG_RAX] = result;
}

/* Whether the signal has made a system call fail. That instruction leaves its end in %rcx. */
static inline bool context_syscall_was_cut_short(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

/* Whether it has interrupted one that will be made again. */
static inline bool context_is_before_syscall(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return registers[REG_RCX] == registers[REG_RIP] + SYSCALL_BYTES;
}

/* Has such a thread make the call again. The result has overwritten the call's number. */
static inline void context_repeat_syscall(ucontext_t *context, long number) {
  context->uc_mcontext.gregs[REG_RAX] = number;
  context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_BYTES;
}

/* While a thread is stepping, it gets SIGTRAP after each instruction. */
static inline void context_set_stepping(ucontext_t *context, bool stepping) {
  const greg_t trap_flag = 0x100;
  greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
  *flags = stepping ? *flags | trap_flag : *flags & ~trap_flag;
  if (stepping) sigdelset(&context->uc_sigmask, SIGTRAP);
}

/* The memory in which the kernel has saved the general registers. */
static inline struct range context_general_registers(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return (struct range){(uintptr_t)registers, (uintptr_t)(registers + REG_RIP)};
}

/* The same for the vector registers; empty if it has saved none. */
static inline struct range context_vector_registers(const ucontext_t *context) {
  uintptr_t start = (uintptr_t)context->uc_mcontext.fpregs;
  if (!start) return (struct range){0, 0};
  const struct _fpx_sw_bytes *extension =
      (const struct _fpx_sw_bytes *)(start + sizeof(struct _fpstate)) - 1;
  bool extended = extension->magic1 == FP_XSTATE_MAGIC1;
  return (struct range){start,
                        start + (extended ? extension->xstate_size : sizeof(struct _fpstate))};
}

#endif
