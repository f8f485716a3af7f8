/* A perf event that traces one thread's branches. The loader links this too, to try the hardware
 * in the very way that the runtime uses it. */
#ifndef RETTOKEN_COMMON_PERF_PERF_H
#define RETTOKEN_COMMON_PERF_PERF_H

#include "common/options.h"
#include "common/perf/lbr.h"
#include "trace-plan.h"

struct perf {
  int fd;
  struct ring records, aux; /* the latter has bytes only with BTS */
  struct lbr lbr;
  const struct sink *sink;
};

/* The system call that failed, and its errno; or zeros. */
struct perf_failure {
  const char *call;
  int error;
};

/* Starts to trace `thread`, or the caller if that is 0. `source` is COVERAGE_LBR or COVERAGE_BTS.
 */
struct perf_failure perf_start(struct perf *perf, enum coverage_source source,
                               struct plan_hardware hardware, const struct options *settings,
                               int thread, const struct sink *sink);

/* Decodes branches as they come, until the thread ends or nobody reads the pipe `lifeline`. */
void perf_follow(struct perf *perf, int lifeline);

/* Stops, decodes what is left, and frees the event. */
void perf_finish(struct perf *perf);

#endif
