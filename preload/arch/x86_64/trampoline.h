/* Interceptors that must leave no frame of their own: because the real function looks at its return
 * address, or takes arguments that C cannot pass on. */
#ifndef RETTOKEN_ARCH_X86_64_TRAMPOLINE_H
#define RETTOKEN_ARCH_X86_64_TRAMPOLINE_H

/* Defines the exported function `name`. It calls `prepare` with its arguments, and then jumps, with
 * the same integer arguments and stack, to the function that `prepare` has returned. A static
 * `prepare` needs the attribute `used`. */
#define TRAMPOLINE(name, prepare)                                                                  \
  __asm__(".text\n"                                                                                \
          ".globl " #name "\n"                                                                     \
          ".type " #name ", @function\n" #name ":\n"                                               \
          "  .cfi_startproc\n"                                                                     \
          "  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"          \
          "  .cfi_adjust_cfa_offset 56\n"                                                          \
          "  call " #prepare "\n"                                                                  \
          "  mov %rax, %r11\n"                                                                     \
          "  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"                 \
          "  .cfi_adjust_cfa_offset -56\n"                                                         \
          "  jmp *%r11\n"                                                                          \
          "  .cfi_endproc\n"                                                                       \
          ".size " #name ", . - " #name "\n")

#endif
