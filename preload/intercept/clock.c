/* The functions that read a clock. The vDSO serves them without a system call, so the fork server
 * learns of them only here. It may ask for the time to be shifted; see server_note_clock. */
#include "executor/server.h"
#include "intercept/intercept.h"

#include <sys/time.h>
#include <time.h>

enum { NANOSECONDS = 1000000000 };

static struct timespec earlier(struct timespec time, int64_t shift) {
  if (!shift) return time;
  int64_t total = time.tv_sec * NANOSECONDS + time.tv_nsec - shift;
  return (struct timespec){total / NANOSECONDS, total % NANOSECONDS};
}

INTERCEPT(int, clock_gettime, clockid_t clock, struct timespec *time) {
  if (time) check_write(time, sizeof *time);
  bool of_cpu = clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  int64_t shift = of_cpu ? 0 : server_note_clock();
  int result = REAL(clock_gettime)(clock, time);
  if (result == 0 && shift && time) *time = earlier(*time, shift);
  return result;
}

INTERCEPT(int, gettimeofday, struct timeval *time, void *zone) {
  if (time) check_write(time, sizeof *time);
  int64_t shift = server_note_clock();
  int result = REAL(gettimeofday)(time, zone);
  if (result == 0 && shift && time) {
    struct timespec shifted = earlier((struct timespec){time->tv_sec, time->tv_usec * 1000}, shift);
    *time = (struct timeval){shifted.tv_sec, shifted.tv_nsec / 1000};
  }
  return result;
}

INTERCEPT(time_t, time, time_t *copy) {
  if (copy) check_write(copy, sizeof *copy);
  int64_t shift = server_note_clock();
  time_t seconds = REAL(time)(NULL) - shift / NANOSECONDS;
  if (copy) *copy = seconds;
  return seconds;
}
