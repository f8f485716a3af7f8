#include "executor/discard/changes.h"

#include "base/process.h"
#include "executor/discard/undo.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_TRUSTED = 1024 };

static uint64_t trusted[MOST_TRUSTED / 64]; /* a bit for each descriptor */
static bool trusts_none, forbidden;

static bool is_trusted(unsigned fd) {
  return fd < MOST_TRUSTED && (trusted[fd / 64] >> fd % 64 & 1);
}

void changes_trust(int fd) {
  if ((unsigned)fd < MOST_TRUSTED && !trusts_none)
    __atomic_fetch_or(&trusted[fd / 64], (uint64_t)1 << fd % 64, __ATOMIC_RELAXED);
}

void changes_forget(unsigned first, unsigned last) {
  for (unsigned fd = first; fd <= last && fd < MOST_TRUSTED; fd++)
    if (is_trusted(fd))
      __atomic_fetch_and(&trusted[fd / 64], ~((uint64_t)1 << fd % 64), __ATOMIC_RELAXED);
}

void changes_trust_none(void) {
  trusts_none = true;
  changes_forget(0, MOST_TRUSTED);
}

void changes_forbid(void) { forbidden = true; }

bool changes_begin(uint64_t *signal_mask) {
  if (!owner || forbidden) return false;
  *signal_mask = journal_lock();
  undo_settle_last();
  if (owner->keeper == owners_keeper && !owner->closed) return true;
  journal_unlock(*signal_mask);
  return false;
}

bool changes_begin_call(uint64_t *signal_mask) {
  /* A runner may have answered earlier calls from memory. At a call that names a file it brings
   * the kernel up to date, which this layer is about to ask directly. */
  static bool is_up_to_date;
  if (!is_up_to_date) pass_on(&(struct call){.number = SYS_access, .argument = {(long)"/", F_OK}});
  is_up_to_date = true;
  return changes_begin(signal_mask);
}

long changes_refuse(const struct call *call, long error) {
  bool has_ended = owner && (owner->closed || owner->keeper != owners_keeper);
  static bool has_told;
  /* Under a fuzzer this is how a campaign's last run ends. */
  if (has_ended && !process.fuzzed && !has_told)
    message_warn("files=discard lets no process change files once its run has ended");
  if (has_ended) has_told = true;
  if (has_ended || !owner_should_warn(WARNING_REFUSED)) return error;
  const char *hint = error == -ENOSPC         ? "; /tmp is full, or the run changes too many files"
                     : error == -ENAMETOOLONG ? "; the path is too long"
                     : error == -EROFS        ? "; the run has changed its user or its root folder"
                                              : "";
  message_warn("files=discard makes a call of %s fail with error %ld, since it could not take it "
               "back%s. Use files=keep to allow such calls",
               call_name(call->number) ?: "the program's", -error, hint);
  return error;
}

bool changes_is_output(const struct file *file) {
  return owner && (file_is(file, &owner->outputs[0]) || file_is(file, &owner->outputs[1]));
}

static long save_named(struct name name, const struct file *file, const struct change *change) {
  if (!name.path[0] && name.folder != AT_FDCWD) return originals_save(name.folder, file, change);
  int flags = O_PATH | O_CLOEXEC | (name.flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
  long fd = SYS(openat, name.folder, name.path[0] ? name.path : ".", flags);
  if (fd < 0) return fd;
  long result = originals_save(fd, file, change);
  SYS(close, fd);
  return result;
}

long change_file_locked(struct call *call, struct name name, struct change change) {
  struct file file;
  bool needs_saving = file_status(name.folder, name.path, name.flags, &file) == 0 &&
                      (!change.writes || S_ISREG(file.mode)) && !originals_is_made(&file);
  /* A call that is bound to fail needs no copy, and the file may not be readable either. */
  if (needs_saving && change.writes) needs_saving = may_write(name);
  long result = needs_saving ? save_named(name, &file, &change) : 0;
  return result < 0 ? changes_refuse(call, result) : pass_on(call);
}

long change_file(struct call *call, struct name name, struct change change) {
  uint64_t mask;
  if (!changes_begin_call(&mask)) return changes_refuse(call, -EROFS);
  long result = change_file_locked(call, name, change);
  journal_unlock(mask);
  return result;
}

long change_through(struct call *call, int fd, struct change change) {
  struct file file;
  uint64_t mask;
  if (LIKELY(is_trusted(fd)) || fd < 0 || file_status_of(fd, &file) < 0) return pass_on(call);
  long flags = S_ISREG(file.mode) && !changes_is_output(&file) ? SYS(fcntl, fd, F_GETFL) : O_RDONLY;
  if ((flags & O_ACCMODE) == O_RDONLY) {
    changes_trust(fd);
    return pass_on(call);
  }
  if (!changes_begin_call(&mask)) return changes_refuse(call, -EROFS);
  long result = file_status_of(fd, &file);
  if (change.offset == AT_POSITION)
    change.offset = flags & O_APPEND ? file.size : SYS(lseek, fd, 0, SEEK_CUR);
  if (result == 0) result = originals_save(fd, &file, &change);
  if (result == ORIGINAL_IGNORED) changes_trust(fd);
  bool needs_lock = result == 0 && !change.unlocked;
  if (!needs_lock) journal_unlock(mask);
  result = result < 0 ? changes_refuse(call, result) : pass_on(call);
  if (needs_lock) journal_unlock(mask);
  return result;
}
