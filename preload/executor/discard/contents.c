#include "executor/discard/contents.h"

#include "executor/discard/store.h"

#include <errno.h>
#include <string.h>

/* Reads `size` bytes, with zeros for those beyond the file's end. */
static long read_padded(long fd, char *buffer, size_t size, int64_t offset) {
  size_t total = 0;
  for (long got; total < size; total += got) {
    if ((got = SYS(pread64, fd, buffer + total, size - total, offset + total)) < 0) return got;
    if (!got) break;
  }
  memset(buffer + total, 0, size - total);
  return 0;
}

/* Makes a range of one file equal to that of another. It writes only the parts that differ, so
 * holes stay, and `to` is opened for writing only if it has to be. */
static long equalise(long from, long to, int64_t start, int64_t end) {
  char *wanted = journal->scratch[0], *found = journal->scratch[1];
  long writable = -1, result = 0;
  for (int64_t at = start; at < end && result >= 0; at += SCRATCH_BYTES) {
    size_t size = lesser(end - at, SCRATCH_BYTES);
    if ((result = read_padded(from, wanted, size, at)) < 0 ||
        (result = read_padded(to, found, size, at)) < 0 || memcmp(wanted, found, size) == 0)
      continue;
    if (writable < 0) result = writable = file_reopen(to, O_WRONLY);
    if (result >= 0) result = SYS(pwrite64, writable, wanted, size, at);
    if (result >= 0 && result != (long)size) result = -ENOSPC;
  }
  if (writable >= 0) SYS(close, writable);
  return result < 0 ? result : 0;
}

long contents_save(long fd, uint64_t copy, int64_t start, int64_t end) {
  long from = file_reopen(fd, O_RDONLY);
  if (from < 0) return from;
  struct store_path path = store_path(copy);
  SYS(mknod, path.text, S_IFREG, 0);
  SYS(chmod, path.text, 0600); /* whatever the run's umask */
  long to = SYS(open, path.text, O_RDONLY | O_CLOEXEC), result = to;
  if (to >= 0) {
    result = equalise(from, to, start, end);
    SYS(close, to);
  }
  SYS(close, from);
  return result;
}

static long restore_size(long fd, int64_t size) {
  struct file file;
  long result = file_status_of(fd, &file);
  if (result < 0 || file.size == size) return result;
  long writable = file_reopen(fd, O_WRONLY);
  if (writable < 0) return writable;
  result = SYS(ftruncate, writable, size);
  SYS(close, writable);
  return result;
}

long contents_restore(long fd, const struct record *original) {
  long result = restore_size(fd, original->file.size);
  if (result < 0 || original->saved_from >= original->file.size) return result;
  struct store_path path = store_path(original->copy);
  long from = SYS(open, path.text, O_RDONLY | O_CLOEXEC);
  if (from < 0) return from;
  long to = result = file_reopen(fd, O_RDONLY);
  if (to >= 0) {
    result = equalise(from, to, original->saved_from, original->file.size);
    SYS(close, to);
  }
  SYS(close, from);
  return result;
}
