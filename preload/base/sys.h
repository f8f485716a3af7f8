/* Memory for the runtime's own use, and a few other services on top of common/syscall.h. */
#ifndef RETTOKEN_BASE_SYS_H
#define RETTOKEN_BASE_SYS_H

#include "base/message.h"
#include "common/syscall.h"

/* Zeroed memory that takes no room until it is touched; NULL on failure. It has guards, and lies
 * out of the reach of stray writes; see zone.h. */
void *sys_map(size_t size, bool shared);
/* Gives back all of a mapping from sys_map or zone.h. */
void sys_unmap(const void *memory, size_t size);
/* Zeroed memory that counts as mapped by the program, at `start` unless that is 0. Returns the
 * kernel's result. */
long sys_map_for_program(uintptr_t start, size_t size);
/* Faults in zero pages for writing, which costs less in bulk. It may do nothing. */
void sys_populate(uintptr_t start, uintptr_t end);
/* Whether the page that holds `address` can be read. */
bool sys_readable(uintptr_t address);
bool sys_write_all(int fd, const void *data, size_t size);
/* CLOCK_MONOTONIC, in nanoseconds. */
uint64_t sys_now(void);

#endif
