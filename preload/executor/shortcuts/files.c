#include "executor/shortcuts/files.h"

#include "executor/shortcuts/arguments.h"
#include "executor/shortcuts/copies.h"
#include "executor/syscalls/rules/descriptors.h"
#include "server/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 16 };

static unsigned real; /* a bit for each descriptor that the kernel has */
static struct opened {
  const struct copy *copy; /* NULL if this is not one of ours */
  int flags;
  size_t offset;
} opened[MOST_DESCRIPTORS];

void files_prepare(void) {
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    if (descriptors_kind(fd) != DESCRIPTOR_NEW) real |= 1U << fd;
}

void files_begin_run(void) {
  if (input_is_stdin()) opened[0].copy = copy_of_input();
}

static void open_really(int fd, const struct opened *file) {
  long got = SYS(open, file->copy->path, file->flags);
  if (got != fd) {
    SYS(fcntl, got, file->flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, fd);
    SYS(close, got);
  }
  run_note_opened(fd);
}

void files_open_really(void) {
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
    if (!opened[fd].copy) continue;
    if (!(real >> fd & 1)) open_really(fd, &opened[fd]);
    if (opened[fd].offset) SYS(lseek, fd, opened[fd].offset, SEEK_SET);
  }
}

static const struct copy *find(long pointer, bool follow_links) {
  const char *path = path_at(pointer);
  const struct copy *copy = path ? copy_named(path) : NULL;
  return copy && (follow_links || !copy->may_be_link) ? copy : NULL;
}

static long open_copy(long path, int flags) {
  enum { KERNEL_O_LARGEFILE = 0100000 };
  if (flags & ~(O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | KERNEL_O_LARGEFILE))
    return CALL_REFUSED;
  int fd = 0;
  while (fd < MOST_DESCRIPTORS && (real >> fd & 1 || opened[fd].copy)) fd++;
  const struct copy *copy = fd < MOST_DESCRIPTORS ? find(path, !(flags & O_NOFOLLOW)) : NULL;
  if (!copy) return CALL_REFUSED;
  if (copy->is_missing) return -ENOENT;
  opened[fd] = (struct opened){copy, flags, 0};
  return fd;
}

static long status_of_path(long path, long status, int flags) {
  const struct copy *copy = flags & ~AT_SYMLINK_NOFOLLOW ? NULL : find(path, !flags);
  if (!copy) return CALL_REFUSED;
  return copy->is_missing ? -ENOENT : give_status(status, &copy->status);
}

static long check_access(long path, int mode) {
  const struct copy *copy = mode == F_OK ? find(path, true) : NULL;
  if (!copy) return CALL_REFUSED;
  return copy->is_missing ? -ENOENT : 0;
}

static long read_at(const struct copy *copy, long buffer, size_t room, long offset) {
  if (room > LONGEST_TRANSFER || (size_t)offset > LONGEST_TRANSFER) return CALL_REFUSED;
  size_t size = offset < copy->status.st_size ? lesser(room, copy->status.st_size - offset) : 0;
  if (!can_write(buffer, size ?: 1)) return CALL_REFUSED;
  memcpy((void *)buffer, copy->bytes + offset, size);
  return (long)size;
}

static long read_on(struct opened *file, long buffer, size_t room) {
  long size = read_at(file->copy, buffer, room, (long)file->offset);
  if (size > 0) file->offset += size;
  return size;
}

static long close_copy(int fd) {
  if (real >> fd & 1) return CALL_REFUSED;
  opened[fd].copy = NULL;
  return 0;
}

static long take_call_on(struct opened *file, const struct call *call) {
  const long *a = call->argument;
  switch (call->number) {
  case SYS_read: return read_on(file, a[1], a[2]);
  case SYS_pread64: return read_at(file->copy, a[1], a[2], a[3]);
  case SYS_lseek: return seek_in_memory(call, &file->offset, file->copy->status.st_size);
  case SYS_close: return close_copy((int)a[0]);
  case SYS_fstat: return give_status(a[1], &file->copy->status);
  case SYS_newfstatat:
    return names_descriptor(call) ? give_status(a[2], &file->copy->status) : CALL_REFUSED;
  case SYS_ioctl: return ioctl_asks_about_terminal(call) ? -ENOTTY : CALL_REFUSED;
  default: return CALL_REFUSED;
  }
}

/* Copies have absolute paths, so the folder that some calls name does not matter. */
long files_take_call(const struct call *call) {
  const long *a = call->argument;
  if ((size_t)a[0] < MOST_DESCRIPTORS && opened[a[0]].copy)
    return take_call_on(&opened[a[0]], call);
  switch (call->number) {
  case SYS_open: return open_copy(a[0], (int)a[1]);
  case SYS_openat: return open_copy(a[1], (int)a[2]);
  case SYS_stat: return status_of_path(a[0], a[1], 0);
  case SYS_lstat: return status_of_path(a[0], a[1], AT_SYMLINK_NOFOLLOW);
  case SYS_newfstatat: return status_of_path(a[1], a[2], (int)a[3]);
  case SYS_access: return check_access(a[0], (int)a[1]);
  default: return CALL_REFUSED;
  }
}
