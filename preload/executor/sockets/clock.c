#include "executor/sockets/clock.h"

#include "base/real.h"
#include "executor/sockets/calls.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* Lengths beyond this, about 30 years, count as endless. That keeps sums from overflowing. */
#define LONGEST (1000000000 * SECOND)

static int64_t now, jumped_to;
static int64_t origins[CLOCK_TAI + 1]; /* what each clock showed at the start; 0 if it stays real */

int64_t clock_now(void) { return now; }

int64_t clock_after(int64_t length) { return length > LONGEST ? NEVER : now + length; }

static int64_t origin_of(clockid_t clock) {
  return (unsigned)clock < COUNT_OF(origins) ? origins[clock] : 0;
}

int64_t clock_moment(clockid_t clock, int64_t reading) {
  return reading - origin_of(clock) > LONGEST ? NEVER : reading - origin_of(clock);
}

void clock_jump_to(int64_t moment) {
  if (moment > now) now = moment;
  jumped_to = now;
}

bool clock_is_due(int64_t deadline) { return deadline <= jumped_to; }

int64_t clock_length(const struct timespec *time) {
  if (!time) return NEVER;
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND) return -1;
  return time->tv_sec >= NEVER / SECOND ? NEVER : time->tv_sec * SECOND + time->tv_nsec;
}

struct timespec clock_timespec(int64_t length) {
  return (struct timespec){length / SECOND, length % SECOND};
}

struct timespec clock_left(int64_t deadline) {
  return clock_timespec(deadline > now ? deadline - now : 0);
}

static struct timespec take_reading(clockid_t clock) {
  return clock_timespec(origins[clock] + (now += MICROSECOND));
}

static int read_clock(clockid_t clock, struct timespec *time) {
  if (!origin_of(clock) || !time) return (int)syscall(SYS_clock_gettime, clock, time);
  *time = take_reading(clock);
  return 0;
}

static int read_time_of_day(struct timeval *time, struct timezone *zone) {
  struct timespec reading = take_reading(CLOCK_REALTIME);
  if (time) *time = (struct timeval){reading.tv_sec, reading.tv_nsec / MICROSECOND};
  if (zone) *zone = (struct timezone){0};
  return 0;
}

static time_t read_seconds(time_t *copy) {
  time_t seconds = take_reading(CLOCK_REALTIME).tv_sec;
  if (copy) *copy = seconds;
  return seconds;
}

long clock_call(struct call *call) {
  const long *a = call->argument;
  if (call->number == SYS_time) return read_seconds((time_t *)a[0]);
  if (call->number == SYS_gettimeofday) return read_time_of_day((void *)a[0], (void *)a[1]);
  return origin_of((int)a[0]) && a[1] ? read_clock((int)a[0], (void *)a[1]) : pass_on(call);
}

/* libc reads the clocks without a system call. So the interceptors get these functions in the place
 * of libc's. */
static void replace_real(const char *name, void *function) {
  extern struct real __start_rettoken_real[] __attribute__((visibility("hidden")));
  extern struct real __stop_rettoken_real[] __attribute__((visibility("hidden")));
  size_t length = strlen(name);
  for (struct real *entry = __start_rettoken_real; entry < __stop_rettoken_real; entry++)
    if (strlen(entry->name) == length && memcmp(entry->name, name, length) == 0)
      entry->function = function;
}

void clock_start(void) {
  for (clockid_t clock = 0; clock < (clockid_t)COUNT_OF(origins); clock++) {
    struct timespec time;
    /* With whole seconds, a replay sees the second turn where the fuzzed run did. */
    if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID &&
        SYS(clock_gettime, clock, &time) == 0)
      origins[clock] = (time.tv_sec ?: 1) * SECOND;
  }
  origins[CLOCK_REALTIME_COARSE] = origins[CLOCK_REALTIME];
  origins[CLOCK_MONOTONIC_COARSE] = origins[CLOCK_MONOTONIC];
  replace_real("clock_gettime", (void *)read_clock);
  replace_real("gettimeofday", (void *)read_time_of_day);
  replace_real("time", (void *)read_seconds);
}
