/* Timers that the program cannot get in the way of. Their signal is the one that glibc keeps for
 * cancelling threads, and its functions let no program block, await or handle that. */
#ifndef RETTOKEN_BASE_WATCHDOG_H
#define RETTOKEN_BASE_WATCHDOG_H

#include "base/signal_action.h"

#include <time.h>

enum { TIMER_SIGNAL = 32 };

enum timer_use { TIMER_FOR_TIMEOUT, TIMER_FOR_MEMORY, TIMER_FOR_CUTOFF, TIMER_USES };

/* Names the function that the timers of this use call. It runs in a signal handler. */
void watchdog_set_handler(enum timer_use use, void (*handler)(ucontext_t *context));

/* Installs a signal handler of the runtime's, during which none of the program's can run. */
void watchdog_install(int number, void (*handler)(int, siginfo_t *, void *));

/* Returns a stopped timer, or -1. It interrupts the thread with this id, or with 0 any thread. */
int watchdog_create(enum timer_use use, clockid_t clock, long thread);

/* It is due after `first_ms`, and then at each `period_ms`. */
void watchdog_set(int timer, long first_ms, long period_ms);

/* It is due once, when its clock shows so many nanoseconds. 0 stops it. */
void watchdog_set_at(int timer, uint64_t when);

/* Call after pthread_cancel, whose first call takes the signal over. */
void watchdog_reclaim_signal(void);

#endif
