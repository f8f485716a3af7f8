/* Patches libc's system call instructions, so that they reach syscall_handler without a signal.
 *
 * A trap costs as much as ten plain system calls, and a patched call next to nothing. Only a runner
 * patches, and only the places (sites) that its runs have used. A site that has no room for a jump
 * goes on being trapped. */
#ifndef RETTOKEN_ARCH_SYSCALL_SITES_H
#define RETTOKEN_ARCH_SYSCALL_SITES_H

#include "common/syscall.h"

/* A site is named by `pc`, the end of its instruction. */

/* Takes the addresses of libc's code. Call before the functions below. */
void syscall_sites_init(struct range code);

bool syscall_site_is_in_libc(uintptr_t pc);

/* Patches a site in libc that has just been trapped with the call `number`, if it can. No other
 * thread may be running. */
void syscall_site_patch(uintptr_t pc, long number);

/* Where to go on after a call from this site, which a patch may have moved. */
uintptr_t syscall_site_resume(uintptr_t pc);

#endif
