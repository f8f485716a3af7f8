/* A shortcut's access to a call's arguments. Where a pointer may be bad, the call is left to the
 * kernel, which answers EFAULT where we would crash. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_ARGUMENTS_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_ARGUMENTS_H

#include "executor/syscalls/rule.h"
#include "executor/syscalls/rules/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel cuts a read or a write short at about twice this. */
enum { LONGEST_TRANSFER = 1 << 30 };

static inline bool can_read(long pointer, size_t size) {
  return run_accessible_bytes(pointer, size, PROT_READ) == size;
}

static inline bool can_write(long pointer, size_t size) {
  return run_accessible_bytes(pointer, size, PROT_WRITE) == size;
}

/* NULL if it may not be a whole string. */
static inline const char *path_at(long pointer) {
  const char *path = (const char *)pointer;
  for (size_t i = 0, room = run_accessible_bytes(pointer, PATH_MAX, PROT_READ); i < room; i++)
    if (!path[i]) return path;
  return NULL;
}

/* Whether a call of newfstatat stands for fstat. */
static inline bool names_descriptor(const struct call *call) {
  return (int)call->argument[3] == AT_EMPTY_PATH && can_read(call->argument[1], 1) &&
         !*(const char *)call->argument[1];
}

static inline long give_status(long pointer, const struct stat *status) {
  if (!can_write(pointer, sizeof *status)) return CALL_REFUSED;
  __builtin_memcpy((void *)pointer, status, sizeof *status);
  return 0;
}

/* Carries out a call of lseek on a file in memory. Each file system has a greatest offset of its
 * own, so large ones are left to the kernel. */
static inline long seek_in_memory(const struct call *call, size_t *offset, size_t size) {
  long distance = call->argument[1];
  int whence = (int)call->argument[2];
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return CALL_REFUSED;
  long from = (long)(whence == SEEK_SET ? 0 : whence == SEEK_CUR ? *offset : size);
  if (distance > LONGEST_TRANSFER - from) return CALL_REFUSED;
  return distance < -from ? -EINVAL : (long)(*offset = from + distance);
}

#endif
