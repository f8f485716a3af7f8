/* The programs that fuzz, triage and doctor start. None is started through a shell, and each has a
 * process group of its own, which ends with it. */
#ifndef RETTOKEN_LOADER_UTIL_CHILD_H
#define RETTOKEN_LOADER_UTIL_CHILD_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In the place of a wait status, for a run that has not been made. */
enum { STATUS_UNKNOWN = -1 };

struct launch {
  const char *const *words;
  const char *path;                     /* NULL for words[0] */
  const char *directory;                /* NULL for ours */
  int input, output, errors;            /* descriptors; 0 stands for /dev/null */
  int stop_signal;                      /* what it gets if we end first; 0 stands for SIGKILL */
  void (*prepare)(const void *context); /* called in the child, to set its environment */
  const void *context;
};

/* Call it before opening any file that a child is to get. */
void child_init(void);

/* Fails if the program cannot be executed. From the first call on, SIGINT, SIGTERM and SIGHUP take
 * effect only through `child_wait`. */
pid_t child_start(const struct launch *launch);

/* If the child has ended, collects its wait status. */
bool child_ended(pid_t child, int *status);

/* Kills the child, and returns its wait status. */
int child_kill(pid_t child);

/* Waits until a child ends, a descriptor is ready, or the clock reaches `deadline`. `watched` has
 * room for one entry beyond `count`. Returns the signal that asks us to stop, or 0. */
int child_wait(struct pollfd *watched, size_t count, uint64_t deadline);

/* Unless `stop_signal` is 0, stops all children and exits as a shell would. */
void child_quit_on(int stop_signal);

/* Runs a program to its end, but no longer than `limit` milliseconds, and returns its wait status.
 * Its last output, of both streams, goes to the new string `*output`. */
int child_run(struct launch launch, uint64_t limit, char **output);

/* A wait status in words, as a new string. */
char *child_describe(int status);

/* In milliseconds. */
uint64_t clock_now(void);

#endif
