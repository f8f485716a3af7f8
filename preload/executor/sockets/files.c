#include "executor/sockets/files.h"

#include "executor/sockets/client.h"
#include "executor/sockets/idle.h"
#include "executor/sockets/network.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/ioctl.h>

struct file files[MOST_FILES];
size_t file_count;

static uint16_t slots[MOST_DESCRIPTORS]; /* for each descriptor, its file's index plus one */

struct file *file_of(long fd) {
  return (unsigned)fd < MOST_DESCRIPTORS && slots[(unsigned)fd] ? &files[slots[(unsigned)fd] - 1]
                                                                : NULL;
}

struct file *file_of_kind(long fd, enum file_kind kind) {
  struct file *file = file_of(fd);
  return file && file->kind == kind ? file : NULL;
}

int file_descriptor(const struct file *file) {
  for (int fd = 0; file && file->descriptors && fd < MOST_DESCRIPTORS; fd++)
    if (file_of(fd) == file) return fd;
  return -1;
}

static void forget(int fd) {
  struct file *file = file_of(fd);
  if (file) {
    slots[fd] = 0;
    file->descriptors--;
  }
  epoll_forget(fd, file);
  if (!file || file->descriptors) return;
  if (file->kind == FILE_SOCKET && file->socket.is_connection) idle_note_progress();
  if (file->kind == FILE_CHANNEL && file->peer) {
    file->peer->changes++;
    file->peer->peer = NULL;
  }
}

static long attach(struct call *origin, long fd, struct file *file) {
  if (fd >= MOST_DESCRIPTORS || file == files + MOST_FILES) {
    message_warn("with socket=, a program can have %d sockets and pipes, with numbers below %d",
                 MOST_FILES, MOST_DESCRIPTORS);
    PASS_ON(origin, close, fd);
    return -EMFILE;
  }
  slots[fd] = file - files + 1;
  file->descriptors++;
  return fd;
}

long files_add(struct call *origin, long result, enum file_kind kind, int flags) {
  if (result < 0) return result;
  struct file *file = files;
  while (file < files + file_count && file->descriptors) file++;
  if (file < files + MOST_FILES) {
    if (file == files + file_count) file_count++;
    /* The largest member of the union is named, so that all of it is cleared. */
    *file = (struct file){.kind = kind, .nonblocking = flags & O_NONBLOCK, .socket = {0}};
  }
  return attach(origin, result, file);
}

struct file *files_connection(void) {
  FOR_EACH_FILE(file, FILE_SOCKET) if (file->socket.is_connection) return file;
  return NULL;
}

bool files_connection_is_inherited(void) { return file_of(0) && file_of(0) == files_connection(); }

void files_close_channels(void) {
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    if (file_of_kind(fd, FILE_CHANNEL)) SYS(close, fd);
}

/* Daemons like to close every descriptor, and the fork server needs its own. */
long files_close(struct call *call) {
  int fd = (int)call->argument[0];
  if (in_start_up && client_is_hidden(fd)) return -EBADF;
  forget(fd);
  return pass_on(call);
}

long files_close_range(struct call *call) {
  unsigned first = call->argument[0], last = call->argument[1];
  if ((call->argument[2] & CLOSE_RANGE_CLOEXEC) || first > last) return pass_on(call);
  unsigned rest = first;
  for (unsigned fd = first; fd <= last && fd < MOST_DESCRIPTORS; fd++) {
    forget((int)fd);
    if (!in_start_up || !client_is_hidden((int)fd)) continue;
    if (rest < fd) PASS_ON(call, close_range, rest, fd - 1);
    rest = fd + 1;
  }
  return rest <= last ? PASS_ON(call, close_range, rest, last) : 0;
}

long files_dup(struct call *call) {
  int from = (int)call->argument[0];
  bool replaces = call->number == SYS_dup2 || call->number == SYS_dup3;
  if (replaces && in_start_up && client_is_hidden((int)call->argument[1])) return -EBUSY;
  long copy = pass_on(call);
  if (copy < 0 || copy == from) return copy;
  if (replaces) forget((int)copy);
  return file_of(from) ? attach(call, copy, file_of(from)) : copy;
}

long files_fcntl(struct call *call) {
  int command = (int)call->argument[1];
  struct file *file = file_of(call->argument[0]);
  if (!file) return pass_on(call);
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return files_dup(call);
  if (file->kind == FILE_CHANNEL) {
    if (command == F_SETFL) channels_note_use(file);
    return pass_on(call);
  }
  if (command == F_GETFL) return O_RDWR | (file->nonblocking ? O_NONBLOCK : 0);
  if (command != F_SETFL) return pass_on(call);
  file->nonblocking = call->argument[2] & O_NONBLOCK;
  return 0;
}

long files_ioctl(struct call *call) {
  struct file *file = file_of(call->argument[0]);
  unsigned request = call->argument[1];
  if (!file || request == FIOCLEX || request == FIONCLEX) return pass_on(call);
  if (file->kind == FILE_CHANNEL) {
    if (request == FIONBIO) channels_note_use(file);
    return pass_on(call);
  }
  if (!call->argument[2]) return -EFAULT;
  if (request != FIONBIO)
    return file->kind == FILE_SOCKET ? network_ioctl(&file->socket, call) : -ENOTTY;
  file->nonblocking = *(const int *)call->argument[2];
  return 0;
}
