/* A Unix socket that the program binds gets no file, so instances cannot clash. Here the program is
 * told that it has one, and is kept from removing that of a real service. */
#include "executor/sockets/network.h"

#include <fcntl.h>
#include <sys/stat.h>

struct named {
  long folder;
  const char *path;
  const long *rest; /* the arguments that follow */
};

static struct named named_by(const struct call *call) {
  const long *a = call->argument, number = call->number;
  if (number == SYS_unlinkat || number == SYS_fchmodat || number == SYS_fchownat ||
      number == SYS_newfstatat)
    return (struct named){(int)a[0], (const char *)a[1], a + 2};
  return (struct named){AT_FDCWD, (const char *)a[0], a + 1};
}

static bool is_bound(struct named named) {
  FOR_EACH_FILE(file, FILE_SOCKET) {
    const char *own = file->socket.name.local.sun_path;
    if (file->socket.family == AF_UNIX && *own && sys_readable((uintptr_t)named.path) &&
        (named.folder == AT_FDCWD || *named.path == '/') && address_paths_equal(own, named.path))
      return true;
  }
  return false;
}

long socket_paths_unlink(struct call *call) {
  struct named named = named_by(call);
  struct stat status;
  bool exists = SYS(newfstatat, named.folder, named.path, &status, AT_SYMLINK_NOFOLLOW) == 0;
  return (exists ? S_ISSOCK(status.st_mode) : is_bound(named)) ? 0 : pass_on(call);
}

long socket_paths_change(struct call *call) { return is_bound(named_by(call)) ? 0 : pass_on(call); }

long socket_paths_stat(struct call *call) {
  struct named named = named_by(call);
  if (!named.rest[0] || !is_bound(named)) return pass_on(call);
  *(struct stat *)named.rest[0] = (struct stat){.st_mode = S_IFSOCK | ACCESSPERMS,
                                                .st_nlink = 1,
                                                .st_uid = SYS(geteuid, 0),
                                                .st_gid = SYS(getegid, 0)};
  return 0;
}
