/* Timer descriptors, which follow the time of clock.h. */
#include "executor/sockets/clock.h"
#include "executor/sockets/files.h"

#include <poll.h>
#include <sys/timerfd.h>

long timers_create(struct call *call) {
  long fd = files_add(call, pass_on(call), FILE_TIMER, (int)call->argument[1]);
  if (fd < 0) return fd;
  file_of(fd)->timer.deadline = NEVER;
  file_of(fd)->timer.clock = (int)call->argument[0];
  return fd;
}

static struct itimerspec setting_of(const struct file *file) {
  int64_t deadline = file->timer.deadline;
  return (struct itimerspec){clock_timespec(file->timer.interval),
                             clock_left(deadline == NEVER ? 0 : deadline)};
}

long timers_get(struct call *call) {
  const struct file *file = file_of_kind(call->argument[0], FILE_TIMER);
  if (!file || !call->argument[1]) return pass_on(call);
  *(struct itimerspec *)call->argument[1] = setting_of(file);
  return 0;
}

long timers_set(struct call *call) {
  const long *a = call->argument;
  struct file *file = file_of_kind(a[0], FILE_TIMER);
  const struct itimerspec *wanted = (const struct itimerspec *)a[2];
  if (!file || !wanted) return pass_on(call);
  int64_t first = clock_length(&wanted->it_value), interval = clock_length(&wanted->it_interval);
  if (first < 0 || interval < 0) return -EINVAL;
  if (a[3]) *(struct itimerspec *)a[3] = setting_of(file);
  int64_t deadline = !first                     ? NEVER
                     : a[1] & TFD_TIMER_ABSTIME ? clock_moment(file->timer.clock, first)
                                                : clock_after(first);
  /* Event loops set their timer before each wait, also if its deadline has not come nearer. */
  file->timer.is_old = in_start_up || (file->timer.is_old && deadline >= file->timer.deadline);
  file->timer.deadline = deadline;
  file->timer.interval = clock_after(interval) == NEVER ? 0 : interval;
  file->changes++;
  return 0;
}

int64_t timers_next(bool old_too) {
  int64_t next = NEVER;
  FOR_EACH_FILE(file, FILE_TIMER) {
    if ((old_too || !file->timer.is_old) && !clock_is_due(file->timer.deadline) &&
        file->timer.deadline < next)
      next = file->timer.deadline;
  }
  return next;
}

long timers_read(struct file *timer, const struct call *call) {
  if ((size_t)call->argument[2] < sizeof(uint64_t)) return -EINVAL;
  long error = poll_await((int)call->argument[0], POLLIN, !timer->nonblocking);
  if (error) return error;
  int64_t interval = timer->timer.interval;
  int64_t count = 1 + (interval ? (clock_now() - timer->timer.deadline) / interval : 0);
  timer->timer.deadline = interval ? timer->timer.deadline + count * interval : NEVER;
  timer->changes++;
  *(uint64_t *)call->argument[1] = count;
  return sizeof(uint64_t);
}
