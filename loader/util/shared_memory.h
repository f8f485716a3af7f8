/* System V shared memory, which a child attaches by its id. */
#ifndef RETTOKEN_LOADER_UTIL_SHARED_MEMORY_H
#define RETTOKEN_LOADER_UTIL_SHARED_MEMORY_H

#include <stdint.h>
#include <sys/shm.h>

/* Zeroed memory that takes no room until it is touched; NULL, with errno set, if there is none. It
 * is marked for removal at once, so it goes with its last user. */
static inline void *shared_memory_make(size_t size, int *id) {
  if ((*id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600)) < 0) return NULL;
  void *memory = shmat(*id, NULL, 0);
  shmctl(*id, IPC_RMID, NULL);
  return (intptr_t)memory == -1 ? NULL : memory;
}

#endif
