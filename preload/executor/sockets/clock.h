/* The time that a server sees. It stands still but for a step at each reading, and jumps ahead when
 * every thread is waiting for a timeout. So no run really sleeps, and all begin at one moment. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_CLOCK_H
#define RETTOKEN_EXECUTOR_SOCKETS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Moments and lengths are in nanoseconds. Moments count from clock_start. */
#define NEVER INT64_MAX
#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

void clock_start(void);

int64_t clock_now(void);
/* The moment after a length of time, which may be NEVER. */
int64_t clock_after(int64_t length);
/* The moment at which one of the program's clocks shows `reading`. */
int64_t clock_moment(clockid_t clock, int64_t reading);

void clock_jump_to(int64_t moment);
/* Only a jump makes a deadline due, or else threads that read the time could keep each other up. */
bool clock_is_due(int64_t deadline);

/* NEVER for NULL, and negative if the time is not valid. */
int64_t clock_length(const struct timespec *time);
struct timespec clock_timespec(int64_t length);
/* What is left until a deadline; not negative. */
struct timespec clock_left(int64_t deadline);

#endif
