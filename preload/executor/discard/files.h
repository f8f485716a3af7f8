/* Looking at files, and finding them again later by their absolute paths. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_FILES_H
#define RETTOKEN_EXECUTOR_DISCARD_FILES_H

#include "base/sys.h"

#include <fcntl.h>
#include <sys/stat.h>

/* A run can nest folders beyond PATH_MAX, one step at a time. */
enum { LONGEST_PATH = 64 << 10 };

/* The status of a file of any type. */
struct file {
  uint64_t device, inode, mount;
  int64_t born; /* tells apart files that had one inode number in turn; 0 if unknown */
  int64_t size;
  struct timespec times[2]; /* of access and modification */
  uint32_t mode, user, group, links;
};

/* Like fstatat. Here and below, a failure is a negated errno. */
long file_status(long folder, const char *name, int flags, struct file *file);

static inline long file_status_of(long fd, struct file *file) {
  return file_status(fd, "", AT_EMPTY_PATH, file);
}

static inline bool file_is(const struct file *a, const struct file *b) {
  return a->inode == b->inode && a->device == b->device;
}

/* A name in /proc for a descriptor's file, for calls that take no descriptor of type O_PATH. */
struct alias {
  char path[40];
};
struct alias file_alias(long fd);

/* Writes the absolute path of a descriptor's file, in at most LONGEST_PATH bytes, and returns its
 * length. Only a folder's path may be longer than PATH_MAX. */
long file_path(long fd, char *path);

/* Opens the first `length` bytes of such a path with O_PATH, and does not follow a link at its end.
 * It passes through the user's own folders whatever their modes. */
long file_find(const char *path, size_t length);

/* Opens a descriptor's file again, if need be in spite of its mode. */
long file_reopen(long fd, int flags);

/* Gives the owner of a file all rights, until file_revoke is called with the result. */
long file_grant(long fd);
void file_revoke(long fd, long granted);

/* 1 if a folder has entries, and 0 if it has none. */
long file_has_entries(long folder);

static inline bool name_is_dots(const char *name) {
  return name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
}

/* Whether `path` is `top` or lies below it. */
bool path_is_within(const char *path, const char *top);

#endif
