/* Sees whether a program touches its input. The kernel tells, so it works for any program, and for
 * the programs that one starts. */
#ifndef RETTOKEN_LOADER_REPLAY_INPUT_WATCH_H
#define RETTOKEN_LOADER_REPLAY_INPUT_WATCH_H

#include <stdbool.h>

/* Starts zeroed. */
struct input_watch {
  int events; /* inotify's descriptor, or 0 before the first file */
  bool seen;  /* an input was touched, or could not be watched */
};

/* From now on, opening the file counts. */
void input_watch_file(struct input_watch *watch, const char *path);

/* A copy of the file to serve as standard input, which shows whether it was read or mapped. Returns
 * its descriptor, or -1 with errno set. */
int input_watch_open_stream(const char *path);

/* Brings `seen` up to date after a run. `stream` is that run's standard input, or 0. */
void input_watch_collect(struct input_watch *watch, int stream);

#endif
