#include "executor/discard/files.h"

#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

long file_status(long folder, const char *name, int flags, struct file *file) {
  struct statx status;
  long result =
      SYS(statx, folder, name, flags, STATX_BASIC_STATS | STATX_BTIME | STATX_MNT_ID, &status);
  if (result < 0) return result;
  bool has_birth = status.stx_mask & STATX_BTIME;
  *file = (struct file){
      .device = (uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor,
      .inode = status.stx_ino,
      .mount = status.stx_mnt_id,
      .born = has_birth ? status.stx_btime.tv_sec * 1000000000 + status.stx_btime.tv_nsec : 0,
      .size = (int64_t)status.stx_size,
      .times = {{status.stx_atime.tv_sec, status.stx_atime.tv_nsec},
                {status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec}},
      .mode = status.stx_mode,
      .user = status.stx_uid,
      .group = status.stx_gid,
      .links = status.stx_nlink};
  return 0;
}

struct alias file_alias(long fd) {
  struct alias alias;
  struct text text = text_on(alias.path, sizeof alias.path);
  text_add(&text, "/proc/thread-self/fd/%d", (int)fd);
  return alias;
}

long file_grant(long fd) {
  struct file file;
  if (file_status_of(fd, &file) < 0 || S_ISLNK(file.mode) || (file.mode & S_IRWXU) == S_IRWXU)
    return -1;
  struct alias alias = file_alias(fd);
  return SYS(chmod, alias.path, file.mode | S_IRWXU) == 0 ? (long)file.mode : -1;
}

void file_revoke(long fd, long granted) {
  if (granted < 0) return;
  struct alias alias = file_alias(fd);
  SYS(chmod, alias.path, granted);
}

/* Like openat, but tries again with all rights to the file `obstacle`. */
static long open_past(long obstacle, long folder, const char *name, int flags) {
  long fd = SYS(openat, folder, name, flags | O_CLOEXEC);
  if (fd != -EACCES) return fd;
  long granted = file_grant(obstacle);
  fd = SYS(openat, folder, name, flags | O_CLOEXEC);
  file_revoke(obstacle, granted);
  return fd;
}

long file_reopen(long fd, int flags) { return open_past(fd, AT_FDCWD, file_alias(fd).path, flags); }

/* Finds an entry other than . and .., with this inode number unless that is 0, and copies its name.
 * Returns the name's length, or 0 if there is none. */
static long find_entry(long folder, uint64_t inode, char name[NAME_MAX + 1]) {
  char buffer[512] __attribute__((aligned(8)));
  long fd = file_reopen(folder, O_RDONLY | O_DIRECTORY), size = 0, length = 0;
  if (fd < 0) return fd;
  while (!length && (size = SYS(getdents64, fd, buffer, sizeof buffer)) > 0) {
    for (long at = 0; !length && at < size; at += ((struct dirent64 *)(buffer + at))->d_reclen) {
      const struct dirent64 *entry = (struct dirent64 *)(buffer + at);
      const char *found = entry->d_name;
      if (name_is_dots(found) || (inode && entry->d_ino != inode)) continue;
      length = (long)lesser(strlen(found), NAME_MAX);
      memcpy(name, found, length);
    }
  }
  SYS(close, fd);
  return size < 0 ? size : length;
}

long file_has_entries(long folder) {
  char name[NAME_MAX + 1];
  long length = find_entry(folder, 0, name);
  return length > 0 ? 1 : length;
}

static long read_path(long fd, char *path) {
  struct alias alias = file_alias(fd);
  long length = SYS(readlink, alias.path, path, PATH_MAX);
  return length > 0 && path[0] != '/' ? -ENOENT : length;
}

/* Puts a folder's name before `*tail`, with room left for PATH_MAX bytes, and opens its parent. */
static long climb(long folder, const char *path, char **tail) {
  char name[NAME_MAX + 1];
  struct file file;
  long parent = open_past(folder, folder, "..", O_PATH);
  if (parent < 0) return -ENAMETOOLONG;
  long length = file_status_of(folder, &file) == 0 ? find_entry(parent, file.inode, name) : 0;
  if (length <= 0 || *tail - path <= PATH_MAX + length) {
    SYS(close, parent);
    return -ENAMETOOLONG;
  }
  *tail -= length + 1;
  **tail = '/';
  memcpy(*tail + 1, name, length);
  return parent;
}

long file_path(long fd, char *path) {
  /* The names that the kernel cannot tell are gathered at the buffer's end, and leave room for the
   * caller to add one. */
  char *end = path + LONGEST_PATH - NAME_MAX - 2, *tail = end;
  long folder = fd, length;
  while ((length = read_path(folder, path)) == -ENAMETOOLONG) {
    long parent = climb(folder, path, &tail);
    if (folder != fd) SYS(close, folder);
    if (parent < 0) return parent;
    folder = parent;
  }
  if (folder != fd) SYS(close, folder);
  if (length < 0) return length;
  memmove(path + length, tail, end - tail);
  length += end - tail;
  path[length] = 0;
  return length;
}

long file_find(const char *path, size_t length) {
  char part[1024];
  long fd = AT_FDCWD;
  bool by_names = false; /* one name at a time, to find the folder whose mode is in the way */
  for (size_t at = 0; at < length || fd == AT_FDCWD;) {
    size_t size = lesser(length - at, sizeof part - 1);
    if (by_names)
      for (size = 0; at + size < length && path[at + size] != '/';) size++;
    while (size && at + size < length && path[at + size] != '/') size--;
    if (size >= sizeof part) size = sizeof part - 1;
    memcpy(part, path + at, size);
    part[size] = 0;
    const int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC;
    const char *name = size ? part : "/";
    long next = by_names ? open_past(fd, fd, name, flags) : SYS(openat, fd, name, flags);
    if (next == -EACCES && !by_names) {
      by_names = true;
      continue;
    }
    if (fd != AT_FDCWD) SYS(close, fd);
    if ((fd = next) < 0) break;
    at += size + 1;
  }
  return fd;
}

bool path_is_within(const char *path, const char *top) {
  while (*top && *top == *path) top++, path++;
  return !*top && (!*path || *path == '/');
}
