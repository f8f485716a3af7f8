#include "server/descriptors.h"
#include "server/input.h"
#include "server/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

enum { HELD_BYTES = 4 << 20 };

struct piece {
  int fd;
  uint32_t size; /* of the bytes that follow */
};

static struct ledger {
  uint64_t replaced; /* a bit for each old descriptor that the run has closed, by its position */
  size_t held_size, released_size;
  char held[HELD_BYTES] __attribute__((aligned(8)));
} * ledger;

static int spares[64]; /* a copy of each old descriptor */

bool files_prepare(void) {
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  for (size_t i = 0; i < count; i++)
    if ((spares[i] = descriptors_make_own(SYS(dup, old[i].fd))) < 0) return false;
  return (ledger = sys_map(sizeof *ledger, true)) != NULL;
}

void files_begin(void) {
  ledger->replaced = 0;
  files_drop_output();
}

static uint64_t bit_of(int fd) {
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  for (size_t i = 0; i < count; i++)
    if (old[i].fd == fd) return (uint64_t)1 << i;
  return 0;
}

static enum descriptor_kind kind_now(long fd) {
  return ledger->replaced & bit_of((int)fd) ? DESCRIPTOR_NEW : descriptors_kind((int)fd);
}

static long hold(int fd, const struct iovec *parts, size_t count) {
  struct piece *piece = (struct piece *)(ledger->held + ledger->held_size);
  size_t size = 0, room = HELD_BYTES - ledger->held_size;
  if (room < 2 * sizeof *piece || count > IOV_MAX) return CALL_REFUSED;
  for (size_t i = 0; i < count; size += parts[i++].iov_len) {
    if (parts[i].iov_len > room - 2 * sizeof *piece - size) return CALL_REFUSED;
    memcpy((char *)(piece + 1) + size, parts[i].iov_base, parts[i].iov_len);
  }
  *piece = (struct piece){fd, size};
  __atomic_store_n(&ledger->held_size, ledger->held_size + sizeof *piece + align_up(size, 8),
                   __ATOMIC_RELEASE);
  return (long)size;
}

void files_release_output(void) {
  while (ledger->released_size < ledger->held_size) {
    const struct piece *piece = (struct piece *)(ledger->held + ledger->released_size);
    ledger->released_size += sizeof *piece + align_up(piece->size, 8);
    sys_write_all(piece->fd, piece + 1, piece->size);
  }
  files_drop_output();
}

void files_drop_output(void) { ledger->held_size = ledger->released_size = 0; }

/* Writing is allowed where doing it twice is like doing it once: to /dev/null, and to a file of
 * the program's own that starts out empty. */
static long judge_open(const struct call *call, long directory, const char *path, long flags) {
  if (!(flags & (O_ACCMODE | O_CREAT | O_TRUNC))) return call_make(call);
  struct stat status;
  long missing = SYS(newfstatat, directory, path, &status, 0);
  if (!missing && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3))
    return call_make(call);
  if (missing == -EFAULT || (flags & (O_TRUNC | O_APPEND | O_EXCL)) != O_TRUNC ||
      input_is((int)directory, path))
    return CALL_REFUSED;
  if (missing) return call_make(call);
  size_t count;
  descriptors_old(&count);
  for (size_t i = 0; i < count; i++) {
    struct stat old;
    if (SYS(fstat, spares[i], &old) == 0 && old.st_ino == status.st_ino &&
        old.st_dev == status.st_dev)
      return CALL_REFUSED;
  }
  return S_ISREG(status.st_mode) ? call_make(call) : CALL_REFUSED;
}

/* A copy of an old descriptor would escape the filter, which goes by numbers. */
static bool can_be_copied(enum descriptor_kind kind) {
  return kind == DESCRIPTOR_NEW || kind == DESCRIPTOR_NULL || kind == DESCRIPTOR_READABLE;
}

static long replace(const struct call *call, long fd) {
  long result = call_make(call);
  if (result >= 0) ledger->replaced |= bit_of((int)fd);
  return result;
}

static long judge_on_descriptor(const struct call *call, enum descriptor_kind kind) {
  const long *a = call->argument;
  enum call_class class = call_class_of(call->number);
  bool anything_goes = kind == DESCRIPTOR_NEW || kind == DESCRIPTOR_NULL;
  bool allowed = class == CALL_ON_FD || call_only_asks(call);
  if (class == CALL_READS || class == CALL_WRITES)
    allowed = anything_goes || kind == DESCRIPTOR_READABLE ||
              (kind == DESCRIPTOR_INPUT && class == CALL_READS);
  switch (call->number) {
  case SYS_close: return replace(call, a[0]);
  case SYS_write:
    if (kind != DESCRIPTOR_OUTPUT) break;
    return hold((int)a[0], &(struct iovec){(void *)a[1], a[2]}, 1);
  case SYS_writev:
    if (kind != DESCRIPTOR_OUTPUT) break;
    return hold((int)a[0], (const struct iovec *)a[1], a[2]);
  case SYS_dup: allowed = can_be_copied(kind); break;
  case SYS_dup2:
  case SYS_dup3:
    if (!can_be_copied(kind) || kind_now(a[1]) == DESCRIPTOR_OWN) return CALL_REFUSED;
    return (int)a[0] == (int)a[1] ? call_make(call) : replace(call, a[1]);
  case SYS_fcntl:
    if ((int)a[1] == F_DUPFD || (int)a[1] == F_DUPFD_CLOEXEC) allowed = can_be_copied(kind);
    if ((int)a[1] == F_SETFD) allowed = kind == DESCRIPTOR_NEW;
    break;
  default: break;
  }
  return allowed ? call_make(call) : CALL_REFUSED;
}

long files_judge(const struct call *call) {
  const long *a = call->argument;
  enum call_class class = call_class_of(call->number);
  switch (call->number) {
  case SYS_open: return judge_open(call, AT_FDCWD, (const char *)a[0], a[1]);
  case SYS_openat: return judge_open(call, a[0], (const char *)a[1], a[2]);
  case SYS_close:
  case SYS_dup:
  case SYS_dup2:
  case SYS_dup3:
  case SYS_fcntl:
  case SYS_ioctl: break;
  default:
    if (class != CALL_ON_FD && class != CALL_READS && class != CALL_WRITES) return CALL_REFUSED;
  }
  enum descriptor_kind kind = kind_now(a[0]);
  return kind == DESCRIPTOR_OWN ? -EBADF : judge_on_descriptor(call, kind);
}

bool files_undo(void) {
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  for (; ledger->replaced; ledger->replaced &= ledger->replaced - 1) {
    int i = __builtin_ctzl(ledger->replaced);
    if (SYS(dup3, spares[i], old[i].fd, old[i].close_on_exec ? O_CLOEXEC : 0) < 0) return false;
  }
  return descriptors_close_new();
}
