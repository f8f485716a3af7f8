#include "executor/shortcuts/streams.h"

#include "base/process.h"
#include "executor/shortcuts/arguments.h"
#include "executor/syscalls/layer.h"
#include "executor/syscalls/rules/descriptors.h"
#include "executor/syscalls/run.h"
#include "server/shared.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Opening a stream takes four system calls, so it waits for so many reads, writes and seeks. */
enum { WORTH_BUFFERING = 8 };
enum { MOST_STREAMS = 4, LARGEST_FILE = 64 << 10 };

static struct stream {
  int fd;
  bool may_read, may_write;
  uint64_t inode;
  size_t size, offset;
  struct range unwritten; /* offsets */
  uint8_t *bytes;         /* all of the file if it may be read; otherwise the unwritten part */
} streams[MOST_STREAMS];
static unsigned stream_count, plain_calls;
static bool is_ruled_out; /* for the rest of the run */

static uint8_t (*buffers)[LARGEST_FILE]; /* shared memory, which a reset leaves alone */

bool streams_prepare(void) { return (buffers = sys_map(MOST_STREAMS * sizeof *buffers, true)); }

bool streams_are_open(void) { return stream_count; }

static void flush(struct stream *stream) {
  struct range part = stream->unwritten;
  if (part.start < part.end)
    SYS(pwrite64, stream->fd, stream->bytes + part.start, part.end - part.start, part.start);
  stream->unwritten = (struct range){0, 0};
}

void streams_close(void) {
  for (; stream_count; stream_count--) {
    struct stream *stream = &streams[stream_count - 1];
    flush(stream);
    SYS(lseek, stream->fd, stream->offset, SEEK_SET);
  }
  plain_calls = 0;
}

static bool close_at_end(void) {
  streams_close();
  return true;
}

/* Whether nothing but this thread's system calls can look at a file. */
static bool run_is_alone(void) {
  return shared->shared_input && !layers_in_use() && !process.fills && !traits.has_shared_memory &&
         !run.retired && !run.has_had_threads && !run.may_get_signal && !this_run.failed;
}

/* Files in /proc and /sys have no blocks. */
static bool is_small_file(const struct stat *status) {
  for (unsigned i = 0; i < stream_count; i++)
    if (streams[i].inode == status->st_ino) return false;
  return S_ISREG(status->st_mode) && status->st_blocks && status->st_size <= LARGEST_FILE;
}

static bool files_may_grow(void) {
  struct rlimit limit;
  return SYS(getrlimit, RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= LARGEST_FILE;
}

static struct stream *open_stream(int fd) {
  static const struct undo undo = {.undo = close_at_end, .on_retiring = streams_close};
  struct stat status;
  if (stream_count == MOST_STREAMS || !run_is_alone() ||
      run_descriptor_kind(fd) != DESCRIPTOR_NEW || SYS(fstat, fd, &status) != 0 ||
      !is_small_file(&status))
    return NULL;
  long flags = SYS(fcntl, fd, F_GETFL), offset = SYS(lseek, fd, 0, SEEK_CUR);
  struct stream stream = {.fd = fd,
                          .may_read = (flags & O_ACCMODE) != O_WRONLY,
                          .may_write = (flags & O_ACCMODE) != O_RDONLY,
                          .inode = status.st_ino,
                          .size = status.st_size,
                          .offset = offset,
                          .bytes = buffers[stream_count]};
  if (offset < 0 || (flags & (O_APPEND | O_DIRECT | O_SYNC)) || (flags & O_ACCMODE) == O_ACCMODE ||
      (stream.may_write && !files_may_grow()) ||
      (stream.may_read && SYS(pread64, fd, stream.bytes, LARGEST_FILE, 0) != status.st_size))
    return NULL;
  run_note_change(&undo);
  streams[stream_count] = stream;
  return &streams[stream_count++];
}

static struct stream *stream_of(int fd) {
  for (unsigned i = 0; i < stream_count; i++)
    if (streams[i].fd == fd) return &streams[i];
  if (is_ruled_out || plain_calls++ < WORTH_BUFFERING) return NULL;
  struct stream *stream = open_stream(fd);
  is_ruled_out = !stream;
  return stream;
}

static long read_from(struct stream *stream, long buffer, size_t room) {
  size_t size = lesser(room, stream->size - lesser(stream->offset, stream->size));
  if (!stream->may_read || room > LONGEST_TRANSFER || !can_write(buffer, size ?: 1))
    return CALL_REFUSED;
  if (size) memcpy((void *)buffer, stream->bytes + stream->offset, size);
  stream->offset += size;
  return (long)size;
}

static long write_to(struct stream *stream, long buffer, size_t size) {
  size_t start = stream->offset, end = start + size;
  if (!stream->may_write || size > LARGEST_FILE || end > LARGEST_FILE ||
      !can_read(buffer, size ?: 1))
    return CALL_REFUSED;
  if (!size) return 0;
  struct range *part = &stream->unwritten;
  if (start > part->end || end < part->start) flush(stream);
  *part = (struct range){part->end ? lesser(part->start, start) : start, greater(part->end, end)};
  if (start > stream->size) memset(stream->bytes + stream->size, 0, start - stream->size);
  memcpy(stream->bytes + start, (const void *)buffer, size);
  stream->size = greater(stream->size, end);
  stream->offset = end;
  return (long)size;
}

long streams_take_call(const struct call *call) {
  const long *a = call->argument;
  /* A mapping would see past the buffer. */
  if (call->number == SYS_mmap && !(a[3] & MAP_ANONYMOUS)) is_ruled_out = true;
  if (call->number != SYS_read && call->number != SYS_write && call->number != SYS_lseek)
    return CALL_REFUSED;
  struct stream *stream = stream_of((int)a[0]);
  if (!stream) return CALL_REFUSED;
  if (call->number == SYS_lseek) return seek_in_memory(call, &stream->offset, stream->size);
  return call->number == SYS_read ? read_from(stream, a[1], a[2]) : write_to(stream, a[1], a[2]);
}
