// A library to preload: opening a kernel setting opens the file of that name in the current folder,
// if there is one.
#define _GNU_SOURCE
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CURRENT_FOLDER = -100 };

int open(const char *path, int flags, unsigned mode) {
  if ((strstr(path, "/proc/sys/") == path || strstr(path, "/sys/") == path) &&
      access(basename(path), F_OK) == 0)
    path = basename(path);
  return syscall(SYS_openat, CURRENT_FOLDER, path, flags, mode);
}

int open64(const char *, int, unsigned) __attribute__((alias("open")));
