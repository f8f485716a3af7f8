#include "executor/shortcuts/null.h"

#include "executor/shortcuts/arguments.h"
#include "executor/syscalls/rules/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>

static unsigned writable; /* a bit for each of stdout and stderr, if it is the null device */
static struct stat status;

void null_prepare(void) {
  for (int fd = 1; fd <= 2; fd++)
    if (descriptors_kind(fd) == DESCRIPTOR_NULL &&
        (SYS(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY && SYS(fstat, fd, &status) == 0)
      writable |= 1U << fd;
}

static bool is_null(long fd) {
  return (size_t)fd <= 2 && writable >> fd & 1 && run_descriptor_kind(fd) == DESCRIPTOR_NULL;
}

/* The kernel does not look at the bytes, only at whether they could be the program's. */
static bool can_drop(uintptr_t bytes, size_t size) {
  return size <= LONGEST_TRANSFER && !(bytes >> 47);
}

static long drop_parts(const struct iovec *parts, size_t count) {
  if (count > UIO_MAXIOV || !can_read((long)parts, count * sizeof *parts)) return CALL_REFUSED;
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    if (!can_drop((uintptr_t)parts[i].iov_base, parts[i].iov_len)) return CALL_REFUSED;
    total += parts[i].iov_len;
  }
  return total <= LONGEST_TRANSFER ? (long)total : CALL_REFUSED;
}

long null_take_call(const struct call *call) {
  const long *a = call->argument;
  if (!is_null(a[0])) return CALL_REFUSED;
  switch (call->number) {
  case SYS_write: return can_drop(a[1], a[2]) ? a[2] : CALL_REFUSED;
  case SYS_writev: return drop_parts((const struct iovec *)a[1], a[2]);
  case SYS_fstat: return give_status(a[1], &status);
  case SYS_newfstatat: return names_descriptor(call) ? give_status(a[2], &status) : CALL_REFUSED;
  case SYS_ioctl: return ioctl_asks_about_terminal(call) ? -ENOTTY : CALL_REFUSED;
  default: return CALL_REFUSED;
  }
}
