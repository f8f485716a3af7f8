/* New memory starts without poison, and with a shadow if there is one. It may come to hold the
 * only pointer to a block. */
#include "base/process.h"
#include "base/real.h"
#include "common/options.h"
#include "leaks/leaks.h"
#include "poison/map.h"
#include "report/symbols.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* Reserved address space may be vast; its shadow comes at the first fault. */
#define MOST_COVERED ((size_t)4 << 30)

/* Inlined, so that the return address is that of the exported function. */
static inline __attribute__((always_inline)) void *fresh(long start, size_t size, size_t kept,
                                                         bool accessible) {
  if (start != -1 && (options.detect_leaks || !process.ready) &&
      !symbols_in_runtime((uintptr_t)__builtin_return_address(0)))
    leaks_note_mapping(start, align_up(size, PAGE_BYTES));
  if (poison_map && start != -1) {
    poison_map->clear(start + kept, start + align_up(size, PAGE_BYTES));
    if (accessible && size <= MOST_COVERED) poison_map->cover(start, start + size);
  }
  return (void *)start;
}

/* Not through REAL: the heap maps memory while dlsym is at work. */
#define MMAP(name)                                                                                 \
  REPLACE(void *, name, void *wanted, size_t size, int protection, int flags, int fd,              \
          off_t offset) {                                                                          \
    if ((flags & MAP_SHARED) && (protection & PROT_WRITE)) traits.has_shared_memory = true;        \
    return fresh(syscall(SYS_mmap, wanted, size, (long)protection, (long)flags, (long)fd, offset), \
                 size, 0, protection != PROT_NONE);                                                \
  }
MMAP(mmap)
MMAP(mmap64)

REPLACE(void *, mremap, void *old, size_t old_size, size_t size, int flags, void *wanted) {
  long start =
      syscall(SYS_mremap, old, old_size, size, (long)flags, flags & MREMAP_FIXED ? wanted : NULL);
  return fresh(start, size, start == (long)old ? old_size : 0, true);
}

/* A coroutine's stack may have served another that never ended. */
DECLARE_REAL(void, makecontext, ucontext_t *context);
__attribute__((used)) static void *prepare_makecontext(const ucontext_t *context) {
  uintptr_t stack = (uintptr_t)context->uc_stack.ss_sp;
  traits.has_coroutines = true;
  if (poison_map) poison_map->clear(stack, stack + context->uc_stack.ss_size);
  return REAL(makecontext);
}

/* It takes any number of arguments, so this must end in a jump. */
__asm__(".text\n"
        ".globl makecontext\n"
        ".type makecontext, @function\n"
        "makecontext:\n"
        "  .cfi_startproc\n"
        "  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"
        "  .cfi_adjust_cfa_offset 56\n"
        "  call prepare_makecontext\n"
        "  mov %rax, %r11\n"
        "  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
        "  .cfi_adjust_cfa_offset -56\n"
        "  jmp *%r11\n"
        "  .cfi_endproc\n"
        ".size makecontext, . - makecontext\n");
