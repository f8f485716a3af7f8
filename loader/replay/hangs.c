#include "replay/hangs.h"

#include "findings/drivers.h"
#include "findings/signature.h"
#include "findings/symbolize.h"
#include "util/buffer.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { HANGS_BEFORE_PROBING = 2, WITNESSES = 3 };

/* An input that a probe has stopped. */
struct probed {
  uint64_t size; /* the key to sort by */
  uint64_t loop;
  char *input;
  size_t tag;
};

/* A function in which inputs have outlasted both the probe and the full time. */
struct loop {
  uint64_t id;
  size_t witnesses;
  struct replay first;
};

struct hang_screen {
  struct hang_screen_request request;
  struct pool *pool;
  size_t hangs;
  bool closing; /* the replays' tags are now places in `probed` */
  struct buffer probed, loops;
};

/* A hash of the function that a report of a timeout blames. */
static uint64_t loop_of(const char *report) {
  char *raw_text = checked(strdup(report)), *text = symbolize_report(report);
  struct finding raw, symbolized;
  struct signature signature = {0};
  report_next(&(struct report_reader){.rest = raw_text}, &raw);
  report_next(&(struct report_reader){.rest = text}, &symbolized);
  drivers_mark(&symbolized);
  signature_identify(&symbolized, &raw, 1, &signature);
  free(text);
  free(raw_text);
  return signature.id;
}

static struct loop *find_loop(const struct hang_screen *screen, uint64_t id) {
  BUFFER_EACH(&screen->loops, struct loop, loop) {
    if (loop->id == id) return loop;
  }
  return NULL;
}

static void add_witness(struct hang_screen *screen, uint64_t id, struct replay replay) {
  struct loop *loop = find_loop(screen, id);
  if (loop) {
    loop->witnesses++;
    return;
  }
  replay.input = checked(strdup(replay.input));
  replay.report = checked(strdup(replay.report));
  replay.errors = replay.suspects = "";
  BUFFER_PUSH(&screen->loops, struct loop, id, 1, replay);
}

static void take_replay(const struct replay *given, void *context) {
  struct hang_screen *screen = context;
  const struct hang_screen_request *request = &screen->request;
  struct replay replay = *given;
  bool hung = replay.outcome == OUTCOME_HANG;
  if (screen->closing) {
    const struct probed *probed = BUFFER_AT(&screen->probed, struct probed, replay.tag);
    replay.tag = probed->tag;
    if (hung && loop_of(replay.report) == probed->loop) add_witness(screen, probed->loop, replay);
  } else if (hung && replay.limit < request->invocation->timeout) {
    BUFFER_PUSH(&screen->probed, struct probed, replay.size, loop_of(replay.report),
                checked(strdup(replay.input)), replay.tag);
    return;
  } else if (hung && ++screen->hangs == HANGS_BEFORE_PROBING && !request->thorough &&
             request->invocation->timeout > 2 * PROBE_MS) {
    pool_limit(screen->pool, PROBE_MS);
  }
  request->done(&replay, request->context);
}

struct hang_screen *hang_screen_open(const struct hang_screen_request *request) {
  struct hang_screen *screen = checked(calloc(1, sizeof *screen));
  screen->request = *request;
  screen->pool = pool_open(request->invocation, request->jobs, REPLAY_PLAIN, take_replay, screen);
  pool_watch(screen->pool, request->watch);
  pool_bypass(screen->pool, request->bypass);
  return screen;
}

void hang_screen_submit(struct hang_screen *screen, const char *input, size_t tag) {
  pool_submit(screen->pool, input, tag);
}

size_t hang_screen_close(struct hang_screen *screen) {
  pool_drain(screen->pool);
  screen->closing = true;
  pool_limit(screen->pool, screen->request.invocation->timeout);
  buffer_sort(&screen->probed, sizeof(struct probed));
  size_t index = 0, presumed = 0;
  BUFFER_EACH(&screen->probed, struct probed, probed) {
    const struct loop *loop = find_loop(screen, probed->loop);
    if (loop && loop->witnesses >= WITNESSES) {
      screen->request.done(&loop->first, screen->request.context);
      presumed++;
    } else {
      pool_submit(screen->pool, probed->input, index);
    }
    index++;
  }
  pool_drain(screen->pool);
  return presumed;
}
