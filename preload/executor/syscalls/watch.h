/* Watches the program's system calls, with the kernel's syscall user dispatch.
 *
 * The kernel raises SIGSYS for each call, and ends a thread that has that signal blocked. So while
 * the watch is on, SIGSYS is the runtime's: the program's action for it and its place in the masks
 * are only noted, and read back from here. Unlike a seccomp filter, the watch can be ended, and
 * neither children nor executed programs inherit it. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_WATCH_H
#define RETTOKEN_EXECUTOR_SYSCALLS_WATCH_H

#include "base/signal_action.h"
#include "base/thread.h"
#include "executor/syscalls/rule.h"

/* What the program believes about SIGSYS. */
struct sigsys {
  struct kernel_action action;
  uint64_t blocked_by; /* the signals whose handlers block it */
};
extern struct sigsys sigsys;
extern THREAD_LOCAL bool sigsys_is_blocked;

/* A SIGSYS that is no trap reaches the handler as a call of this number. The watch then ends. */
enum { CALL_REAL_SIGSYS = -1 };

/* Notes the program's settings, and the function that is to take its calls. It changes only memory,
 * so a server does it for all its runners. */
void watch_prepare(long (*handler)(struct call *));

/* Starts the watch on the calling thread, the only one. False if the kernel cannot do it. */
bool watch_start(void);

/* Ends it for all threads, and gives the program its settings back. */
void watch_stop(void);

/* Call when the program has changed its signal stack. */
void watch_follow_signal_stack(void);

/* For a rule: makes a call that starts a thread or a process. */
long watch_clone(struct call *call, bool watch_child);

/* Patches the places from which calls have been trapped. Call between runs. */
void watch_patch_sites(void);

/* How many calls have been trapped since the snapshot, in this run. */
unsigned long watch_traps(void);

#endif
