#include "executor/discard/store.h"

#include "base/zone.h"
#include "common/text.h"
#include "executor/discard/journal.h"

#include <errno.h>
#include <sys/file.h>
#include <time.h>

/* Raise this with each change to the journal's layout, since two releases may run side by side. */
enum { LAYOUT = 1 };

static char folder[64], journal_path[80];
static struct file folder_status;

static unsigned namespace_number(const char *path) {
  struct file file;
  return file_status(AT_FDCWD, path, 0, &file) == 0 ? (unsigned)file.inode : 0;
}

/* The journal holds process ids and paths, which mean something else in another namespace. */
static void choose_name(void) {
  struct text text = text_on(folder, sizeof folder);
  text_add(&text, "/tmp/" STORE_PREFIX "%ld-%x-%x-%d", SYS(geteuid, 0),
           namespace_number("/proc/self/ns/pid"), namespace_number("/proc/self/ns/mnt"), LAYOUT);
  text = text_on(journal_path, sizeof journal_path);
  text_add(&text, "%s/journal", folder);
}

static long open_journal(int flags) {
  long fd = SYS(open, folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0) return fd;
  bool is_private = file_status_of(fd, &folder_status) == 0 &&
                    folder_status.user == SYS(geteuid, 0) && !(folder_status.mode & 077);
  long opened = is_private ? SYS(openat, fd, "journal", flags | O_RDWR | O_CLOEXEC, 0600) : -EPERM;
  SYS(close, fd);
  return opened;
}

static long map_journal(long fd) {
  long start = zone_map_file(ZONE_RUNTIME, fd, sizeof *journal);
  if (sys_failed(start)) return start;
  journal = (struct journal *)start;
  return 0;
}

/* With nobody else in the journal, whatever it holds was left by processes that were killed, and
 * perhaps before a reboot. Their ids may belong to others by now. */
static void start_afresh(void) {
  struct timespec now;
  SYS(clock_gettime, CLOCK_REALTIME, &now);
  journal->serial = now.tv_sec * 1000000000 + now.tv_nsec;
  journal->lock = 0;
  for (size_t i = 0; i < MOST_OWNERS; i++)
    if (journal->owners[i].keeper) journal->owners[i].keeper = INT_MAX;
}

/* Every user holds a shared lock on the journal's file. -ENOENT if the last has just removed it. */
static long try_to_open(void) {
  long mask = SYS(umask, 077), result = SYS(mkdir, folder, 0700);
  long fd = result == 0 || result == -EEXIST ? open_journal(O_CREAT) : result;
  SYS(umask, mask);
  if (fd < 0) return fd;
  bool alone = SYS(flock, fd, LOCK_EX | LOCK_NB) == 0;
  while (!alone && SYS(flock, fd, LOCK_SH) == -EINTR) continue;
  struct file file;
  result = file_status_of(fd, &file);
  if (result == 0 && (!file.links || (!alone && !file.size))) result = -ENOENT;
  if (result == 0 && alone) result = SYS(ftruncate, fd, sizeof *journal);
  if (result == 0) result = map_journal(fd);
  if (result < 0) {
    SYS(close, fd);
    return result;
  }
  if (alone) start_afresh();
  SYS(flock, fd, LOCK_SH);
  return fd;
}

long store_open(void) {
  choose_name();
  long fd = -ENOENT;
  for (int tries = 0; fd == -ENOENT && tries < 1000; tries++) fd = try_to_open();
  if (fd < 0)
    sys_fatal("files=discard cannot keep its journal in %s (error %ld); /tmp must be writable, and "
              "that folder yours alone",
              folder, -fd);
  /* If stderr is closed, messages must not go to the journal. */
  long moved = SYS(fcntl, fd, F_DUPFD_CLOEXEC, 3);
  SYS(close, fd);
  return moved;
}

void store_close(long fd) {
  struct file file;
  SYS(flock, fd, LOCK_UN);
  if (SYS(flock, fd, LOCK_EX | LOCK_NB) != 0 || file_status_of(fd, &file) != 0 || !file.links ||
      journal_next(NULL))
    return;
  SYS(unlink, journal_path);
  SYS(rmdir, folder);
}

bool store_join(void) {
  choose_name();
  struct file file;
  long fd = open_journal(0);
  bool mapped = fd >= 0 && file_status_of(fd, &file) == 0 && file.size && map_journal(fd) == 0;
  if (fd >= 0) SYS(close, fd);
  return mapped;
}

struct store_path store_path(uint64_t number) {
  struct store_path path;
  struct text text = text_on(path.text, sizeof path.text);
  text_add(&text, "%s/%lx", folder, number);
  return path;
}

bool store_is_beside(const struct file *file) {
  return folder_status.user == SYS(geteuid, 0) && file->mount == folder_status.mount &&
         file->device == folder_status.device;
}

bool store_holds(const char *path) {
  for (; *path; path++)
    if (*path == '/' && text_starts_with(path + 1, STORE_PREFIX)) return true;
  return false;
}
