/* What descriptors are ready for, and the calls that wait for an array or a set of them. */
#include "executor/sockets/client.h"
#include "executor/sockets/network.h"
#include "executor/sockets/threads.h"

#include <poll.h>
#include <string.h>
#include <sys/select.h>

enum { READABLE = POLLIN | POLLRDNORM, WRITABLE = POLLOUT | POLLWRNORM };

static unsigned poll_socket(struct socket *socket, unsigned wanted) {
  bool connects = socket_takes_connections(socket);
  if (socket->is_connection) {
    bool has_ended = client_has_hung_up() || socket->has_shut_reading;
    return WRITABLE | (transfer_available(socket) ? READABLE : 0) |
           (has_ended ? READABLE | POLLRDHUP | (socket->has_shut_writing ? POLLHUP : 0) : 0);
  }
  if (connects && !socket->is_listening) return WRITABLE | POLLHUP;
  if (in_start_up && (wanted & READABLE) && socket->is_bound) socket->is_awaited = true;
  return (connects ? 0 : WRITABLE) | (socket->has_client && client_is_waiting() ? READABLE : 0);
}

unsigned poll_file(struct file *file, unsigned wanted) {
  bool is_readable = file->kind == FILE_EPOLL
                         ? epoll_has_events(file)
                         : file->kind == FILE_TIMER && clock_is_due(file->timer.deadline);
  unsigned events = file->kind == FILE_SOCKET ? poll_socket(&file->socket, wanted)
                    : is_readable             ? READABLE
                                              : 0;
  return events & (wanted | POLLHUP | POLLERR);
}

static struct file *kept_file(int fd) {
  struct file *file = file_of(fd);
  return file && file->kind != FILE_CHANNEL ? file : NULL;
}

unsigned poll_descriptor(int fd, unsigned wanted) {
  if (kept_file(fd)) return poll_file(kept_file(fd), wanted);
  struct pollfd real = {fd, (short)wanted, 0};
  if (fd >= 0) SYS(poll, &real, 1, 0);
  return (unsigned short)real.revents;
}

struct array_wait {
  struct wait wait;
  struct pollfd *items;
  size_t count;
};

static bool any_in_array(struct wait *wait) {
  const struct array_wait *array = (const struct array_wait *)wait;
  for (size_t i = 0; i < array->count; i++)
    if (poll_descriptor(array->items[i].fd, array->items[i].events)) return true;
  return false;
}

long poll_await(int fd, unsigned wanted, bool may_wait) {
  const struct file *file = file_of(fd);
  struct pollfd item = {fd, (short)wanted, 0};
  struct array_wait one = {
      {.is_over = any_in_array, .deadline = NEVER, .restarts = true}, &item, 1};
  while (!any_in_array(&one.wait)) {
    if (!may_wait) {
      threads_note_failed_poll();
      return -EAGAIN;
    }
    long error = threads_wait(&one.wait);
    if (error) return error;
  }
  return file_of(fd) == file ? 0 : -EBADF; /* another thread may have closed it */
}

long poll_until(struct wait *wait, int64_t length, long (*collect)(struct wait *)) {
  if (length < 0) return -EINVAL;
  wait->deadline = clock_after(length);
  for (long error = 0;; error = threads_wait(wait)) {
    if (error == -EINTR) return error;
    long count = collect(wait);
    if (!count && !length) threads_note_failed_poll();
    if (count || !length || error) return count;
  }
}

static long collect_array(struct wait *wait) {
  const struct array_wait *array = (const struct array_wait *)wait;
  long count = 0;
  for (struct pollfd *item = array->items; item < array->items + array->count; item++)
    count += (item->revents = (short)poll_descriptor(item->fd, item->events)) != 0;
  return count;
}

/* Without descriptors, these calls are a way to sleep. */
static bool is_sleep(size_t count, int64_t length, const void *mask) {
  return !count && length > 0 && !mask;
}

static long sleep_for(int64_t length) {
  return threads_sleep(clock_after(length)) == -EINTR ? -EINTR : 0;
}

long poll_array(struct call *call) {
  const long *a = call->argument;
  struct array_wait array = {{.is_over = any_in_array}, (struct pollfd *)a[0], (unsigned)a[1]};
  int64_t length = (int)a[2] < 0 ? NEVER : (int)a[2] * MILLISECOND;
  if (call->number == SYS_ppoll) {
    length = clock_length((const struct timespec *)a[2]);
    array.wait.mask = (const uint64_t *)a[3];
  }
  if (array.count && !array.items) return -EFAULT;
  if (is_sleep(array.count, length, array.wait.mask)) return sleep_for(length);
  return poll_until(&array.wait, length, collect_array);
}

enum { SET_COUNT = 3, WORD_BITS = 64 };

struct sets_wait {
  struct wait wait;
  int count;
  uint64_t *sets[SET_COUNT];
};

/* Counts what is ready. With `keep_only_those` it takes the rest out of the sets. */
static long scan_sets(const struct sets_wait *wait, bool keep_only_those) {
  static const unsigned events[SET_COUNT] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR,
                                             POLLPRI};
  long count = 0;
  for (int set = 0; set < SET_COUNT; set++) {
    for (int first = 0; wait->sets[set] && first < wait->count; first += WORD_BITS) {
      uint64_t *word = &wait->sets[set][first / WORD_BITS], ready = 0;
      for (uint64_t bits = *word; bits && first + __builtin_ctzl(bits) < wait->count;
           bits &= bits - 1) {
        unsigned found = poll_descriptor(first + __builtin_ctzl(bits), events[set]);
        if (found & POLLNVAL) return -EBADF;
        if (found & events[set]) ready |= bits & -bits, count++;
      }
      if (keep_only_those) *word = ready;
    }
  }
  return count;
}

static long count_in_sets(struct wait *wait) { return scan_sets((struct sets_wait *)wait, false); }
static bool any_in_sets(struct wait *wait) { return count_in_sets(wait); }

long poll_sets(struct call *call) {
  const long *a = call->argument;
  struct sets_wait sets = {
      {.is_over = any_in_sets}, (int)a[0], {(void *)a[1], (void *)a[2], (void *)a[3]}};
  if (sets.count < 0) return -EINVAL;
  /* Programs pass their limit on descriptors, and count on the kernel to stop at those it has. */
  if (sets.count > FD_SETSIZE && !file_of(sets.count - 1)) sets.count = FD_SETSIZE;
  struct timeval *coarse = call->number == SYS_select ? (struct timeval *)a[4] : NULL;
  int64_t length = coarse ? coarse->tv_sec < 0 || coarse->tv_usec < 0
                                ? -1
                                : (int64_t)lesser(coarse->tv_sec, INT_MAX) * SECOND +
                                      (int64_t)lesser(coarse->tv_usec, INT_MAX) * MICROSECOND
                          : clock_length((const struct timespec *)a[4]);
  /* pselect6 takes a pointer to the mask's pointer and size. */
  if (call->number == SYS_pselect6 && a[5]) sets.wait.mask = *(const uint64_t **)a[5];
  int64_t deadline = clock_after(length);
  long result = is_sleep(a[1] || a[2] || a[3] ? sets.count : 0, length, sets.wait.mask)
                    ? sleep_for(length)
                    : poll_until(&sets.wait, length, count_in_sets);
  if (a[4] && length > 0 && deadline != NEVER) {
    struct timespec left = clock_left(deadline);
    if (coarse)
      *coarse = (struct timeval){left.tv_sec, left.tv_nsec / MICROSECOND};
    else
      *(struct timespec *)a[4] = left;
  }
  return result < 0 ? result : scan_sets(&sets, true);
}
