#include "executor/syscalls/rules/usage.h"

#include "executor/syscalls/run.h"

#include <sys/auxv.h>
#include <sys/times.h>
#include <time.h>

enum { MICROSECONDS = 1000000, NANOSECONDS = 1000000000 };

const struct earlier_usage *earlier_usage;

/* NULL for another thread, and in a child process: those began during this run. */
static const struct rusage *earlier_of(bool thread) {
  if ((thread ? SYS(gettid, 0) : SYS(getpid, 0)) != run.process_id) return NULL;
  return thread ? &earlier_usage->main_thread : &earlier_usage->process;
}

static long less(long value, long earlier) { return value > earlier ? value - earlier : 0; }

static long microseconds_of(struct timeval time) {
  return time.tv_sec * MICROSECONDS + time.tv_usec;
}

static struct timeval time_less(struct timeval time, struct timeval earlier) {
  long spent = less(microseconds_of(time), microseconds_of(earlier));
  return (struct timeval){spent / MICROSECONDS, spent % MICROSECONDS};
}

/* A negative id names the clock of a process or a thread: the id's complement, and three bits. */
static const struct rusage *earlier_of_clock(int clock) {
  enum { KIND_BITS = 3, OF_THREAD = 4 };
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
    return earlier_of(clock == CLOCK_THREAD_CPUTIME_ID);
  if (clock >= 0) return NULL;
  int owner = ~(clock >> KIND_BITS);
  if (!owner) return earlier_of(clock & OF_THREAD);
  if (owner != run.process_id) return NULL;
  return clock & OF_THREAD ? &earlier_usage->main_thread : &earlier_usage->process;
}

static long read_clock(struct call *call) {
  long result = call_make(call);
  const struct rusage *earlier = result == 0 ? earlier_of_clock((int)call->argument[0]) : NULL;
  if (!earlier) return result;
  struct timespec *time = (struct timespec *)call->argument[1];
  long spent = less(time->tv_sec * NANOSECONDS + time->tv_nsec,
                    (microseconds_of(earlier->ru_utime) + microseconds_of(earlier->ru_stime)) *
                        (NANOSECONDS / MICROSECONDS));
  *time = (struct timespec){spent / NANOSECONDS, spent % NANOSECONDS};
  return 0;
}
const struct rule rule_read_clock = {.in_run = read_clock, .when_retired = read_clock};

static long read_usage(struct call *call) {
  int who = (int)call->argument[0];
  long result = call_make(call);
  const struct rusage *earlier =
      result == 0 && who != RUSAGE_CHILDREN ? earlier_of(who == RUSAGE_THREAD) : NULL;
  if (!earlier) return result;
  struct rusage *usage = (struct rusage *)call->argument[1];
  usage->ru_utime = time_less(usage->ru_utime, earlier->ru_utime);
  usage->ru_stime = time_less(usage->ru_stime, earlier->ru_stime);
  usage->ru_minflt = less(usage->ru_minflt, earlier->ru_minflt);
  usage->ru_majflt = less(usage->ru_majflt, earlier->ru_majflt);
  usage->ru_inblock = less(usage->ru_inblock, earlier->ru_inblock);
  usage->ru_oublock = less(usage->ru_oublock, earlier->ru_oublock);
  usage->ru_nvcsw = less(usage->ru_nvcsw, earlier->ru_nvcsw);
  usage->ru_nivcsw = less(usage->ru_nivcsw, earlier->ru_nivcsw);
  return 0;
}
const struct rule rule_resource_usage = {.in_run = read_usage, .when_retired = read_usage};

static long read_times(struct call *call) {
  long result = call_make(call);
  struct tms *times = (struct tms *)call->argument[0];
  const struct rusage *earlier = times && !sys_failed(result) ? earlier_of(false) : NULL;
  if (!earlier) return result;
  /* Whole ticks are taken last, or a short run would now and then seem to have lasted one. */
  struct rusage now;
  SYS(getrusage, RUSAGE_SELF, &now);
  long tick = MICROSECONDS / (long)getauxval(AT_CLKTCK);
  times->tms_utime = microseconds_of(time_less(now.ru_utime, earlier->ru_utime)) / tick;
  times->tms_stime = microseconds_of(time_less(now.ru_stime, earlier->ru_stime)) / tick;
  return result;
}
const struct rule rule_times = {.in_run = read_times, .when_retired = read_times};
