#include "server/descriptors.h"

#include "base/engine.h"
#include "server/input.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { MOST_OLD = 64 };

static struct descriptor old[MOST_OLD];
static size_t old_count;
static int spares[MOST_OLD]; /* a copy of each old one */
static int own[2 * MOST_OLD];
static size_t own_count;

void descriptors_init(void) {
  for (size_t i = 0; i < COUNT_OF(engine->descriptors); i++)
    own[own_count++] = engine->descriptors[i];
}

bool descriptors_is_engines(int fd) {
  for (size_t i = 0; i < COUNT_OF(engine->descriptors); i++)
    if (engine->descriptors[i] == fd) return true;
  return false;
}

int descriptors_make_own(long fd) {
  int lowest = engine->descriptors[COUNT_OF(engine->descriptors) - 1] + 1;
  long moved = own_count < COUNT_OF(own) ? SYS(fcntl, fd, F_DUPFD_CLOEXEC, lowest) : -1;
  SYS(close, fd);
  return moved < 0 ? -1 : (own[own_count++] = (int)moved);
}

int descriptors_keep_own(int fd) {
  return SYS(fcntl, fd, F_SETFD, FD_CLOEXEC) != 0 ? -1 : (own[own_count++] = fd);
}

void descriptors_close_own(void) {
  for (size_t i = 0; i < own_count; i++) SYS(close, own[i]);
}

enum descriptor_kind descriptors_kind(int fd) {
  for (size_t i = 0; i < old_count; i++)
    if (old[i].fd == fd) return old[i].kind;
  for (size_t i = 0; i < own_count; i++)
    if (own[i] == fd) return DESCRIPTOR_OWN;
  return DESCRIPTOR_NEW;
}

/* Calls visit(fd) on each open descriptor that is neither old nor own, while it returns true. */
static bool for_each_other(bool (*visit)(int)) {
  long folder = SYS(open, "/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC), size = -1;
  char buffer[1024] __attribute__((aligned(8)));
  bool going = folder >= 0;
  while (going && (size = SYS(getdents64, folder, buffer, sizeof buffer)) > 0) {
    for (long at = 0; going && at < size; at += ((struct dirent64 *)(buffer + at))->d_reclen) {
      const char *name = ((struct dirent64 *)(buffer + at))->d_name;
      if (name[0] == '.') continue;
      int fd = 0;
      while (*name) fd = fd * 10 + (*name++ - '0');
      if (fd != folder && descriptors_kind(fd) == DESCRIPTOR_NEW) going = visit(fd);
    }
  }
  SYS(close, folder);
  return going && size == 0;
}

static bool add_old(int fd) {
  struct stat status;
  if (old_count == MOST_OLD || SYS(fstat, fd, &status) != 0) return false;
  long flags = SYS(fcntl, fd, F_GETFL);
  bool writable = (flags & O_ACCMODE) != O_RDONLY;
  struct descriptor found = {fd, writable ? DESCRIPTOR_OUTPUT : DESCRIPTOR_OTHER,
                             SYS(lseek, fd, 0, SEEK_CUR), flags,
                             SYS(fcntl, fd, F_GETFD) & FD_CLOEXEC};
  if (S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3))
    found.kind = DESCRIPTOR_NULL;
  else if (fd == 0 && input_is_stdin())
    found.kind = DESCRIPTOR_INPUT;
  else if (!writable && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && found.offset >= 0)
    found.kind = DESCRIPTOR_READABLE;
  old[old_count++] = found;
  return true;
}

bool descriptors_survey(void) {
  old_count = 0;
  return for_each_other(add_old);
}

const struct descriptor *descriptors_old(size_t *count) {
  *count = old_count;
  return old;
}

uint64_t descriptors_bit(int fd) {
  for (size_t i = 0; i < old_count; i++)
    if (old[i].fd == fd) return (uint64_t)1 << i;
  return 0;
}

bool descriptors_keep_spares(void) {
  for (size_t i = 0; i < old_count; i++)
    if ((spares[i] = descriptors_make_own(SYS(dup, old[i].fd))) < 0) return false;
  return true;
}

bool descriptors_restore(uint64_t set) {
  for (; set; set &= set - 1) {
    int i = __builtin_ctzl(set);
    if (SYS(dup3, spares[i], old[i].fd, old[i].close_on_exec ? O_CLOEXEC : 0) < 0) return false;
  }
  return true;
}

void descriptors_rewind(bool flags_too) {
  for (size_t i = 0; i < old_count; i++) {
    if (old[i].kind != DESCRIPTOR_READABLE) continue;
    SYS(lseek, old[i].fd, old[i].offset, SEEK_SET);
    if (flags_too) SYS(fcntl, old[i].fd, F_SETFL, old[i].flags);
  }
}

/* The lowest descriptor from `fd` on that is own or, if asked for, old; else UINT32_MAX. */
static unsigned next_kept(unsigned fd, bool old_too) {
  unsigned next = UINT32_MAX;
  for (size_t i = 0; old_too && i < old_count; i++)
    if ((unsigned)old[i].fd >= fd) next = lesser(next, old[i].fd);
  for (size_t i = 0; i < own_count; i++)
    if ((unsigned)own[i] >= fd) next = lesser(next, own[i]);
  return next;
}

static long close_between_kept(unsigned first, unsigned last, bool keep_old) {
  for (unsigned fd = first;; fd++) {
    unsigned kept = next_kept(fd, keep_old);
    long result = kept > fd ? SYS(close_range, fd, lesser(kept - 1, last), 0) : 0;
    if (result != 0 || kept >= last) return result;
    fd = kept;
  }
}

long descriptors_close_all_but_own(unsigned first, unsigned last) {
  return close_between_kept(first, last, false);
}

bool descriptors_close_new(void) { return close_between_kept(0, UINT32_MAX, true) == 0; }
