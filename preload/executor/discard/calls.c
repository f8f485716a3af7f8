#include "executor/discard/calls.h"

#include "executor/discard/programs.h"
#include "executor/syscalls/watch.h"

#include <errno.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Newer than some libcs' headers. They have these numbers on every machine. */
enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466, FILE_SETATTR = 469 };

enum { NO_FOLLOW = AT_SYMLINK_NOFOLLOW };

static struct name at(long folder, long path, long flags) {
  const char *text = !path && (flags & AT_EMPTY_PATH) ? "" : (const char *)path;
  return (struct name){(int)folder, text, (int)flags & (NO_FOLLOW | AT_EMPTY_PATH)};
}
static struct name here(long path, long flags) { return at(AT_FDCWD, path, flags); }
static struct name open_as(long fd) { return at(fd, 0, AT_EMPTY_PATH); }

static long set_status(struct call *call, struct name name) {
  return change_file(call, name, (struct change){0});
}

static long set_xattr(struct call *call, struct name name, long xattr) {
  return change_file(call, name, (struct change){.xattr = (const char *)xattr});
}

static long write_at(struct call *call, long fd, long offset) {
  return change_through(call, (int)fd, (struct change){.writes = true, .offset = offset});
}

/* For a mapping, and for calls that may wait on a pipe and so must not hold the journal's lock. */
static long write_unlocked(struct call *call, long fd, long offset) {
  return change_through(call, (int)fd,
                        (struct change){.writes = true, .offset = offset, .unlocked = true});
}

static long offset_behind(long pointer) {
  long offset = AT_POSITION;
  if (pointer) call_read(&offset, pointer, sizeof offset);
  return offset;
}

/* The number may have been closed unseen, by the runtime itself. */
static long new_descriptor(long result) {
  if (result >= 0) changes_forget(result, result);
  return result;
}

static long open_with(struct call *call, struct name name, long flags) {
  bool may_change = (flags & (O_CREAT | O_TRUNC)) && !(flags & O_PATH);
  return new_descriptor(may_change ? names_open(call, name, (int)flags) : pass_on(call));
}

/* For what the journal cannot express. Programs expect these errors of some systems. */
static long unsupported(const char *what, long error) {
  if (owner_should_warn(WARNING_UNSUPPORTED))
    message_warn("files=discard could not take back %s, so the program is told that the system "
                 "lacks that. Use files=keep to allow it",
                 what);
  return error;
}

static long open_as_asked(struct call *call) {
  struct open_how how;
  if ((size_t)call->argument[3] < sizeof how || !call_read(&how, call->argument[2], sizeof how))
    return pass_on(call);
  if ((how.resolve & RESOLVE_IN_ROOT) && (how.flags & (O_CREAT | O_TRUNC)))
    return unsupported("openat2 with RESOLVE_IN_ROOT", -ENOSYS);
  return open_with(call, at(call->argument[0], call->argument[1], 0), (long)how.flags);
}

static long link_to(struct call *call, struct name source, struct name name) {
  return names_add(call, name, &source);
}

static long bind_socket(struct call *call) {
  struct {
    struct sockaddr_un address;
    char terminator;
  } copy = {0};
  size_t size = (socklen_t)call->argument[2];
  if (!size || size > sizeof copy.address || !call_read(&copy, call->argument[1], size) ||
      copy.address.sun_family != AF_UNIX || !copy.address.sun_path[0])
    return pass_on(call);
  return names_add(call, here((long)copy.address.sun_path, 0), NULL);
}

static long control(struct call *call) {
  switch ((unsigned)call->argument[1]) {
  case FICLONE:
  case FICLONERANGE: return write_at(call, call->argument[0], 0);
  case FS_IOC_SETFLAGS:
  case FS_IOC_FSSETXATTR:
  case FS_IOC_ENABLE_VERITY: return unsupported("a change to a file's flags", -EOPNOTSUPP);
  default: return pass_on(call);
  }
}

static long close_some(struct call *call, long first, long last) {
  changes_forget(first, last);
  return pass_on(call);
}

static void warn_unwatched(const char *reason) {
  if (owner_should_warn(WARNING_UNWATCHED))
    message_warn("files=discard cannot watch a run after %s, so its later changes to files stay",
                 reason);
}

/* For calls at which the rules may end the watch. */
static long check_watch(long result, const char *reason) {
  if (!syscall_handler) warn_unwatched(reason);
  return result;
}

static long change_root(struct call *call) {
  long result = pass_on(call);
  if (result == 0) changes_forbid();
  return result;
}

long discard_take_call(struct call *call) {
  const long *a = call->argument;
  switch (call->number) {
  case SYS_write:
  case SYS_writev: return write_at(call, a[0], AT_POSITION);
  case SYS_pwrite64:
  case SYS_pwritev:
  case SYS_pwritev2: return write_at(call, a[0], a[3]);
  case SYS_ftruncate: return write_at(call, a[0], a[1]);
  case SYS_fallocate: return write_at(call, a[0], a[2]);
  case SYS_copy_file_range: return write_at(call, a[2], offset_behind(a[3]));
  case SYS_sendfile: return write_unlocked(call, a[0], AT_POSITION);
  case SYS_splice: return write_unlocked(call, a[2], offset_behind(a[3]));
  case SYS_mmap:
    /* Whatever its protection, since mprotect may follow. */
    if ((a[3] & MAP_TYPE) == MAP_PRIVATE || (a[3] & MAP_ANONYMOUS)) break;
    return write_unlocked(call, a[4], a[5]);
  case SYS_ioctl: return control(call);
  case SYS_truncate:
    return change_file(call, here(a[0], 0), (struct change){.writes = true, .offset = a[1]});

  case SYS_close: return close_some(call, a[0], a[0]);
  case SYS_close_range: return close_some(call, a[0], a[1]);
  case SYS_dup: return new_descriptor(pass_on(call));
  case SYS_fcntl:
    if ((int)a[1] != F_DUPFD && (int)a[1] != F_DUPFD_CLOEXEC) break;
    return new_descriptor(pass_on(call));
  case SYS_dup2:
  case SYS_dup3: return close_some(call, a[1], a[1]);

  case SYS_open: return open_with(call, here(a[0], 0), a[1]);
  case SYS_openat: return open_with(call, at(a[0], a[1], 0), a[2]);
  case SYS_creat: return open_with(call, here(a[0], 0), O_WRONLY | O_CREAT | O_TRUNC);
  case SYS_openat2: return open_as_asked(call);
  case SYS_mkdir:
  case SYS_mknod: return names_add(call, here(a[0], 0), NULL);
  case SYS_mkdirat:
  case SYS_mknodat: return names_add(call, at(a[0], a[1], 0), NULL);
  case SYS_symlink: return names_add(call, here(a[1], 0), NULL);
  case SYS_symlinkat: return names_add(call, at(a[1], a[2], 0), NULL);
  case SYS_link: return link_to(call, here(a[0], NO_FOLLOW), here(a[1], 0));
  case SYS_linkat:
    return link_to(
        call, at(a[0], a[1], (a[4] & AT_EMPTY_PATH) | (a[4] & AT_SYMLINK_FOLLOW ? 0 : NO_FOLLOW)),
        at(a[2], a[3], 0));
  case SYS_bind: return bind_socket(call);
  case SYS_unlink: return names_remove(call, here(a[0], 0), false);
  case SYS_rmdir: return names_remove(call, here(a[0], 0), true);
  case SYS_unlinkat:
    if ((int)a[2] & ~AT_REMOVEDIR) break;
    return names_remove(call, at(a[0], a[1], 0), (int)a[2]);
  case SYS_rename: return names_move(call, here(a[0], 0), here(a[1], 0), 0);
  case SYS_renameat: return names_move(call, at(a[0], a[1], 0), at(a[2], a[3], 0), 0);
  case SYS_renameat2: return names_move(call, at(a[0], a[1], 0), at(a[2], a[3], 0), a[4]);

  case SYS_chmod:
  case SYS_chown:
  case SYS_utime:
  case SYS_utimes: return set_status(call, here(a[0], 0));
  case SYS_lchown: return set_status(call, here(a[0], NO_FOLLOW));
  case SYS_fchmod:
  case SYS_fchown: return set_status(call, open_as(a[0]));
  case SYS_fchmodat: return set_status(call, at(a[0], a[1], 0));
  case FCHMODAT2: return set_status(call, at(a[0], a[1], a[3]));
  case SYS_fchownat: return set_status(call, at(a[0], a[1], a[4]));
  case SYS_futimesat: return set_status(call, a[1] ? at(a[0], a[1], 0) : open_as(a[0]));
  case SYS_utimensat: return set_status(call, a[1] ? at(a[0], a[1], a[3]) : open_as(a[0]));
  case SYS_setxattr:
  case SYS_removexattr: return set_xattr(call, here(a[0], 0), a[1]);
  case SYS_lsetxattr:
  case SYS_lremovexattr: return set_xattr(call, here(a[0], NO_FOLLOW), a[1]);
  case SYS_fsetxattr:
  case SYS_fremovexattr: return set_xattr(call, open_as(a[0]), a[1]);
  case SETXATTRAT:
  case REMOVEXATTRAT: return set_xattr(call, at(a[0], a[1], a[2]), a[3]);

  case FILE_SETATTR: return unsupported("a change to a file's flags", -EOPNOTSUPP);
  case SYS_io_setup:
  case SYS_io_uring_setup: return unsupported("asynchronous writes", -ENOSYS);
  case SYS_open_by_handle_at:
    if (a[2] & O_TRUNC) return unsupported("open_by_handle_at with O_TRUNC", -ENOSYS);
    break;

  case SYS_execve: return programs_execute(call, here(a[0], 0), 2);
  case SYS_execveat: return programs_execute(call, at(a[0], a[1], a[4]), 3);
  case SYS_clone:
  case SYS_clone3:
  case SYS_fork:
  case SYS_vfork: return check_watch(programs_clone(call), "it has cloned in too many places");
  case SYS_chroot:
  case SYS_pivot_root: return change_root(call);
  case SYS_seccomp:
  case SYS_prctl:
  case SYS_ptrace: return check_watch(pass_on(call), "it has used seccomp or ptrace");
  case CALL_REAL_SIGSYS: warn_unwatched("it has got SIGSYS"); break;
  default: break;
  }
  return pass_on(call);
}
