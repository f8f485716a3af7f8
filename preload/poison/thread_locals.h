/* Redzones of thread-local variables. Each thread poisons its own copies. */
#ifndef RETTOKEN_POISON_THREAD_LOCALS_H
#define RETTOKEN_POISON_THREAD_LOCALS_H

#include "poison/globals.h"

/* Call when a module is loaded, with its list of padded variables, and when it is unloaded. */
void thread_locals_add(const struct rettoken_padded *list, const struct rettoken_padded *end);
void thread_locals_remove(const struct rettoken_padded *end);

/* The second takes the poison out, since the memory may come to be used for anything. */
void thread_locals_begin_thread(void);
void thread_locals_end_thread(void);

/* Counts the modules that were loaded while other threads ran. Those threads have yet to poison
 * their copies, and must call thread_locals_catch_up when they ask for an address in a module. */
extern unsigned thread_locals_late_modules;
void thread_locals_catch_up(size_t module_id);

/* The calling thread's variable that holds `address`, or whose redzones do. */
bool thread_locals_find(uintptr_t address, struct global *found);

void thread_locals_after_fork(void);

#endif
