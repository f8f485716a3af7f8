/* Replays many inputs of which many may hang, without waiting out each of them.
 *
 * Inputs get the full time until a few have used it up. From then on they are only *probed*:
 * stopped early, to see in which function they spin. At the end those get the full time after all,
 * the smallest first, until a few have outlasted it in that same function. The others that were
 * stopped there are taken to do the same. */
#ifndef RETTOKEN_LOADER_REPLAY_HANGS_H
#define RETTOKEN_LOADER_REPLAY_HANGS_H

#include "replay/replay.h"

enum { PROBE_MS = 100 };

struct hang_screen_request {
  const struct invocation *invocation;
  unsigned jobs;
  bool thorough;             /* every input gets the full time */
  struct bypass bypass;      /* as for `pool_bypass` */
  struct input_watch *watch; /* as for `pool_watch` */
  /* Called once for each input. For one that is taken to hang, it gets the replay of another. */
  void (*done)(const struct replay *replay, void *context);
  void *context;
};

struct hang_screen;

/* It opens a pool. */
struct hang_screen *hang_screen_open(const struct hang_screen_request *request);

void hang_screen_submit(struct hang_screen *screen, const char *input, size_t tag);

/* Waits for all replays. Returns how many inputs were taken to hang after only a probe. */
size_t hang_screen_close(struct hang_screen *screen);

#endif
