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

void touch_watch_file(struct touch *touch, const char *path) {
  if (touch->seen) return;
  if (!touch->events) touch->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  if (touch->events >= 0 && inotify_add_watch(touch->events, path, IN_OPEN) >= 0) return;
  note("cannot see whether the program reads its input (inotify: %s)", strerror(errno));
  touch->seen = true;
}

/* inotify does not hear of mmap, but the access time does. A file in memory keeps that time however
 * the disks are mounted. */
int touch_open_stream(const char *path) {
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

void touch_collect(struct touch *touch, int stream) {
  struct stat status;
  if (stream && fstat(stream, &status) == 0 && status.st_atime) touch->seen = true;
  /* The events of a file have no name, so they are all of one size. */
  for (struct inotify_event event;
       !touch->seen && touch->events && read(touch->events, &event, sizeof event) > 0;)
    touch->seen = event.mask & IN_OPEN;
}
