/* Pipes, pairs of sockets, eventfds and the like. They stay the kernel's, since children share
 * them. But no call on one may block, for that would stop every thread. */
#include "executor/sockets/family.h"
#include "executor/sockets/files.h"
#include "executor/sockets/threads.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>

enum { SAVED_BYTES = 1 << 20, LONGEST_RECORD = 64 << 10 };

/* In shared memory: what the channels were like at the snapshot. */
static struct saved {
  bool any_was_used;
  struct saved_channel {
    bool is_old, was_used;
    int fd, writer, flags; /* `writer` is negative if this process has none */
    size_t start, end;     /* its records, each a size and then that many bytes */
  } channels[MOST_FILES];
  char records[SAVED_BYTES], spare[LONGEST_RECORD];
} * saved;
static size_t saved_count;

long channels_open(struct call *call) {
  long fd = pass_on(call);
  if (fd < 0 || file_of(fd)) return fd; /* signalfd can change an old one */
  fd = files_add(call, fd, FILE_CHANNEL, 0);
  if (fd >= 0 && (call->number == SYS_eventfd || call->number == SYS_eventfd2))
    file_of(fd)->peer = file_of(fd);
  return fd;
}

long channels_open_pair(struct call *call) {
  long result = pass_on(call);
  if (result) return result;
  const int *ends = (const int *)call->argument[call->number == SYS_socketpair ? 3 : 0];
  long first = files_add(call, ends[0], FILE_CHANNEL, 0);
  long second = files_add(call, ends[1], FILE_CHANNEL, 0);
  if (first < 0 || second < 0) return -EMFILE;
  file_of(first)->peer = file_of(second);
  file_of(second)->peer = file_of(first);
  return 0;
}

void channels_note_use(const struct file *channel) {
  if (in_start_up || !saved) return;
  saved->any_was_used = saved->channels[channel - files].was_used = true;
  if (channel->peer) saved->channels[channel->peer - files].was_used = true;
}

static long transfer_when_ready(struct call *call, struct file *channel, bool writes,
                                bool may_wait) {
  int fd = (int)call->argument[0];
  unsigned wanted = writes ? POLLOUT : POLLIN;
  if (!poll_descriptor(fd, wanted)) {
    long flags = SYS(fcntl, fd, F_GETFL);
    if ((flags & O_ACCMODE) == (writes ? O_RDONLY : O_WRONLY)) return -EBADF;
    long error = poll_await(fd, wanted, may_wait && !(flags & O_NONBLOCK));
    if (error) return error;
  }
  if (writes && !family_is_head() && poll_descriptor(fd, 0)) family_expect_signal(SIGPIPE);
  channels_note_use(channel);
  long result = pass_on(call);
  if (result <= 0) return result;
  if (!writes) channel->changes++;
  if (channel->peer) channel->peer->changes++;
  return result;
}

long channels_transfer(struct call *call, struct file *channel, bool writes, bool may_wait) {
  size_t size = call->argument[2], done = 0;
  if (call->number == SYS_read && !size) return 0;
  if (call->number != SYS_write || size <= LONGEST_RECORD || thread_count == 1)
    return transfer_when_ready(call, channel, writes, may_wait);
  /* The channel may not hold so much, and its reader may be another thread. */
  while (done < size) {
    struct call part = *call;
    part.argument[1] += (long)done;
    part.argument[2] = (long)lesser(size - done, PIPE_BUF);
    long result = transfer_when_ready(&part, channel, true, may_wait);
    if (result < 0) return done ? (long)done : result;
    done += result;
  }
  return (long)done;
}

/* Returns the size, or 0 if there is nothing to read. */
static size_t read_record(const struct saved_channel *channel, char *buffer) {
  if (channel->writer < 0 || !(poll_descriptor(channel->fd, POLLIN) & POLLIN)) return 0;
  long size = SYS(read, channel->fd, buffer, LONGEST_RECORD);
  return size > 0 ? size : 0;
}

static void refill(const struct saved_channel *channel) {
  for (size_t at = channel->start, size; at < channel->end; at += sizeof size + size) {
    memcpy(&size, saved->records + at, sizeof size);
    SYS(write, channel->writer, saved->records + at + sizeof size, size);
  }
}

void channels_save(void) {
  if (!(saved = sys_map(sizeof *saved, true))) sys_fatal("no memory for socket=");
  saved_count = file_count;
  size_t used = 0, size;
  FOR_EACH_FILE(file, FILE_CHANNEL) {
    struct saved_channel *channel = &saved->channels[file - files];
    int fd = file_descriptor(file);
    *channel = (struct saved_channel){
        true, false, fd, file_descriptor(file->peer), (int)SYS(fcntl, fd, F_GETFL), used, used};
    while (used + sizeof size + LONGEST_RECORD <= SAVED_BYTES &&
           (size = read_record(channel, saved->records + used + sizeof size))) {
      memcpy(saved->records + used, &size, sizeof size);
      channel->end = used += sizeof size + size;
    }
    refill(channel);
  }
}

void channels_restore(void) {
  if (LIKELY(!saved->any_was_used)) return;
  saved->any_was_used = false;
  for (struct saved_channel *channel = saved->channels; channel < saved->channels + saved_count;
       channel++) {
    if (!channel->is_old || !channel->was_used) continue;
    channel->was_used = false;
    SYS(fcntl, channel->fd, F_SETFL, channel->flags);
    while (read_record(channel, saved->spare)) continue;
    refill(channel);
  }
}
