#include "replay/input_watch.h"

#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void input_watch_file(struct input_watch *watch, const char *path) {
  if (watch->seen) return;
  if (!watch->events) watch->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  if (watch->events >= 0 && inotify_add_watch(watch->events, path, IN_OPEN) >= 0) return;
  note("cannot see whether the program reads its input (inotify: %s)", strerror(errno));
  watch->seen = true;
}

/* A program may read or map its standard input. inotify does not see mmap, but both change the
 * file's access time. The copy is in memory, where that time is kept even if the disks are mounted
 * with noatime. */
int input_watch_open_stream(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return -1;
  int stream = memfd_create("input", MFD_CLOEXEC);
  ssize_t sent = stream < 0 ? -1 : 1;
  while (sent > 0) sent = sendfile(stream, file, NULL, INT_MAX);
  close(file);
  const struct timespec never_read[2] = {{0, 0}, {0, UTIME_OMIT}};
  if (sent == 0 && lseek(stream, 0, SEEK_SET) == 0 && futimens(stream, never_read) == 0)
    return stream;
  if (stream >= 0) close(stream);
  return -1;
}

void input_watch_collect(struct input_watch *watch, int stream) {
  struct stat status;
  if (stream && fstat(stream, &status) == 0 && status.st_atime) watch->seen = true;
  /* The events of a file have no name, so they are all of one size. */
  for (struct inotify_event event;
       !watch->seen && watch->events && read(watch->events, &event, sizeof event) > 0;)
    watch->seen = event.mask & IN_OPEN;
}
