#include "tracing/hardware.h"

#include "base/process.h"
#include "common/perf/perf.h"
#include "executor/observer.h"
#include "tracing/branches.h"
#include "tracing/flush.h"

#include <string.h>

static enum coverage_source source;
static struct plan_hardware hardware;
static struct sink sink = {.is_traced = branches_is_traced, .take = branches_count};
static struct perf perf;

static const char *name(void) { return source == COVERAGE_LBR ? "lbr" : "bts"; }

static void prepare(void) {
  if (source == COVERAGE_LBR) flush_on_signals();
}

static void attach(int child) {
  struct perf_failure failure = perf_start(&perf, source, hardware, &options, child, &sink);
  if (failure.call)
    sys_fatal("cannot trace a run with %s (%s: %s); see `rettoken doctor`, or use "
              "--coverage=software",
              name(), failure.call, strerrordesc_np(failure.error));
}

static void follow(int lifeline) { perf_follow(&perf, lifeline); }

static void detach(void) { perf_finish(&perf); }

static void add_stats(struct text *text) {
  text_add(text, "trace_source: %s\n", name());
#define COUNT(key) text_add(text, "trace_" #key ": %lu\n", sink.counts->key);
  TRACE_COUNTS(COUNT)
}

void hardware_start(const struct plan *plan) {
  static const struct observer observer = {prepare, attach, follow, detach, add_stats};
  if (!process.fuzzed || (plan->source != COVERAGE_LBR && plan->source != COVERAGE_BTS)) return;
  source = plan->source;
  hardware = plan->hardware;
  /* Shared, since a server may hand over to a process that was forked earlier. */
  if (!(sink.counts = sys_map(sizeof *sink.counts, true))) sys_fatal("no memory for tracing");
  branches_expect_addresses();
  if (source == COVERAGE_LBR) flush_at_exit(hardware.lbr_depth);
  observer_install(&observer);
}
