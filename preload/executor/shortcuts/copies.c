#include "executor/shortcuts/copies.h"

#include "base/real.h"
#include "common/text.h"
#include "server/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>

enum { MOST_FILES = 64, LARGEST_FILE = 64 << 10, ROOM = 1 << 20, SECTOR_BYTES = 512 };

/* Shared memory, which a reset leaves alone. */
static struct kept {
  bool knows_input;
  struct stat input_status; /* of the real file, with whatever input it held */
  time_t second;            /* in which the copies below were made; they last no longer */
  size_t count, used;
  struct entry {
    size_t path_size;
    bool is_usable;
    struct copy copy;
  } entries[MOST_FILES];
  uint8_t room[ROOM]; /* for their paths and bytes */
} * kept;

static struct copy input;   /* set when the run first asks for it */
static struct stat written; /* the real file, just after it caught up with that */

bool copies_prepare(void) { return (kept = sys_map(sizeof *kept, true)); }

static void forget_system_files(void) { kept->count = kept->used = 0; }

void copies_forget(void) {
  kept->knows_input = false;
  forget_system_files();
}

DECLARE_REAL(int, clock_gettime, clockid_t, struct timespec *);

/* The clock that the kernel stamps files with. */
static struct timespec now(void) {
  struct timespec time;
  REAL(clock_gettime)(CLOCK_REALTIME_COARSE, &time);
  return time;
}

const struct copy *copy_of_input(void) {
  if (input.bytes) return &input;
  if (!kept->knows_input) input_file_status(&kept->input_status);
  kept->knows_input = true;
  struct range contents = input_contents();
  size_t size = contents.end - contents.start;
  input = (struct copy){
      .path = input_path(), .bytes = (const uint8_t *)contents.start, .status = kept->input_status};
  input.status.st_size = (off_t)size;
  input.status.st_blocks = (blkcnt_t)(align_up(size, PAGE_BYTES) / SECTOR_BYTES);
  input.status.st_mtim = input.status.st_ctim = now();
  return &input;
}

void copies_write_input(void) {
  input_deliver(true);
  if (input.bytes) input_file_status(&written);
}

static bool is_as_written(uint64_t inode, int64_t seconds, long nanoseconds) {
  return inode == written.st_ino && seconds == written.st_ctim.tv_sec &&
         nanoseconds == written.st_ctim.tv_nsec;
}

static void mend_status(struct stat *status) {
  if (is_as_written(status->st_ino, status->st_ctim.tv_sec, status->st_ctim.tv_nsec) &&
      status->st_mtim.tv_nsec == written.st_mtim.tv_nsec)
    status->st_mtim = status->st_ctim = input.status.st_ctim;
}

static void mend_extended_status(struct statx *status) {
  struct timespec told = input.status.st_ctim;
  if (is_as_written(status->stx_ino, status->stx_ctime.tv_sec, status->stx_ctime.tv_nsec) &&
      status->stx_mtime.tv_nsec == written.st_mtim.tv_nsec)
    status->stx_mtime = status->stx_ctime =
        (struct statx_timestamp){.tv_sec = told.tv_sec, .tv_nsec = told.tv_nsec};
}

void copies_mend_times(const struct call *call, long result) {
  if (!written.st_ino || result != 0) return;
  switch (call->number) {
  case SYS_stat:
  case SYS_lstat:
  case SYS_fstat: mend_status((struct stat *)call->argument[1]); break;
  case SYS_newfstatat: mend_status((struct stat *)call->argument[2]); break;
  case SYS_statx: mend_extended_status((struct statx *)call->argument[4]); break;
  default: break;
  }
}

static bool is_system_path(const char *path) {
  return text_starts_with(path, "/etc/") || text_starts_with(path, "/usr/share/") ||
         text_starts_with(path, "/usr/lib/");
}

/* Only a file that has long been left alone. Those in /proc and /sys do not have their stated size.
 */
static bool read_file(struct copy *copy) {
  enum { SETTLED_SECONDS = 10 };
  struct stat *status = &copy->status;
  long result = SYS(lstat, copy->path, status);
  if (result != 0) return copy->is_missing = result == -ENOENT;
  copy->may_be_link = S_ISLNK(status->st_mode);
  if (SYS(stat, copy->path, status) != 0 || !S_ISREG(status->st_mode) || !status->st_size ||
      status->st_size > LARGEST_FILE || status->st_ctime > kept->second - SETTLED_SECONDS ||
      input_is(AT_FDCWD, copy->path))
    return false;
  copy->bytes = kept->room + kept->used;
  long fd = SYS(open, copy->path, O_RDONLY | O_CLOEXEC);
  long size = SYS(read, fd, copy->bytes, LARGEST_FILE + 1);
  SYS(close, fd);
  if (size != status->st_size) return false;
  kept->used += size;
  return true;
}

static const struct entry *add_entry(const char *path, size_t path_size) {
  if (kept->count == MOST_FILES || kept->used + path_size + LARGEST_FILE >= ROOM) return NULL;
  struct entry *entry = &kept->entries[kept->count++];
  *entry = (struct entry){.path_size = path_size,
                          .copy.path = memcpy(kept->room + kept->used, path, path_size)};
  kept->used += path_size;
  entry->is_usable = read_file(&entry->copy);
  return entry;
}

static const struct entry *entry_named(const char *path, size_t path_size) {
  /* Only before a run's first look-up, since it may have the copies open later. */
  static bool age_is_checked;
  time_t second = age_is_checked ? kept->second : now().tv_sec;
  age_is_checked = true;
  if (second != kept->second) forget_system_files();
  kept->second = second;
  for (const struct entry *entry = kept->entries; entry < kept->entries + kept->count; entry++)
    if (entry->path_size == path_size && memcmp(entry->copy.path, path, path_size) == 0)
      return entry;
  return add_entry(path, path_size);
}

const struct copy *copy_named(const char *path) {
  size_t size = strlen(path) + 1;
  const char *own = input_path();
  if (own && strlen(own) + 1 == size && memcmp(own, path, size) == 0) return copy_of_input();
  const struct entry *entry = is_system_path(path) ? entry_named(path, size) : NULL;
  return entry && entry->is_usable ? &entry->copy : NULL;
}
