/* Opens and reads the copies of copies.h for the program, under descriptors that the kernel does
 * not have. Only while it lags, and so while no other descriptor has been opened or closed. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_FILES_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_FILES_H

#include "executor/syscalls/rule.h"

void files_prepare(void);
void files_begin_run(void);
long files_take_call(const struct call *call);

/* Gives the kernel the descriptors that the program has, with their numbers, flags and offsets. */
void files_open_really(void);

#endif
