/* Switching among threads in user space, so that one kernel thread can run them all. */
#ifndef RETTOKEN_ARCH_THREAD_SWITCH_H
#define RETTOKEN_ARCH_THREAD_SWITCH_H

#include "arch/x86_64/syscall_entry.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>

/* Both store the calling thread's place in *saved, and return when another switches to that. */

void thread_switch(void **saved, void *place);
/* Goes on as the child of `clone` would: at its `resume`, with a result of 0 and this stack. */
void thread_switch_to_new(void **saved, const struct call *clone, uintptr_t stack);

/* Points to the calling thread's descriptor and thread-local storage. `capabilities` is the value
 * of AT_HWCAP2. The compiler may not keep a thread-local variable's address across this call. */
static inline void thread_pointer_set(uintptr_t pointer, unsigned long capabilities) {
  if (capabilities & HWCAP2_FSGSBASE)
    __asm__ volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  else
    SYS(arch_prctl, ARCH_SET_FS, pointer);
}

#endif
