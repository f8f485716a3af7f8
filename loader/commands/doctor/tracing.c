#include "commands/doctor/checks.h"

#include "target/hardware.h"

/* A context switch during the test loop loses branches, so the loop gets several tries. */
enum { TRIES = 5, BTS_TURNS = 500 };

/* The LBR test must be long enough for the kernel to throttle it, if it would. By default the
 * kernel allows 100,000 samples a second, counted for each timer tick: at most 1,000, at 100 ticks
 * a second. A loop may start anywhere in a tick, so it needs over twice as many. */
enum { LONG_SAMPLES = 2500, LONG_RING_KB = 4096 };

extern const char known_loop[] __attribute__((visibility("hidden")));
extern const char known_branch[] __attribute__((visibility("hidden")));

/* Takes the branch `turns` times. */
__attribute__((noipa)) static void run_loop(unsigned turns) {
  unsigned left = turns + 1;
  __asm__ volatile("known_loop: dec %0; known_branch: jnz known_loop" : "+r"(left) : : "cc");
}

static bool is_in_loop(uintptr_t address) {
  return address == (uintptr_t)known_loop || address == (uintptr_t)known_branch;
}

static unsigned long seen;

static void take(uintptr_t source, uintptr_t target) {
  seen += source == (uintptr_t)known_branch && target == (uintptr_t)known_loop;
}

struct trial {
  const char *obstacle; /* why the source cannot be used, or NULL */
  unsigned turns, lbr_depth;
  struct trace_counts counts;
};

/* Traces a loop of so many turns, and leaves in `seen` how many of them were recorded. */
static struct trial trace_loop(enum coverage_source source, unsigned turns) {
  struct trial trial = {.turns = turns};
  struct sink sink = {is_in_loop, take, &trial.counts};
  for (int i = 0; i < TRIES; i++) {
    struct plan_hardware found;
    struct perf perf;
    trial.counts = (struct trace_counts){0};
    seen = 0;
    if ((trial.obstacle = hardware_try(source, &found, &perf, &sink))) break;
    trial.lbr_depth = found.lbr_depth;
    run_loop(turns);
    lbr_fill(found.lbr_depth);
    perf_finish(&perf);
    if (seen == turns || trial.counts.throttled) break;
  }
  return trial;
}

static void tell(const char *name, const struct trial *trial) {
  const struct trace_counts *counts = &trial->counts;
  if (trial->obstacle)
    diagnose(HEALTH_NOTE, name, "absent: %s; --coverage=software needs no hardware",
             trial->obstacle);
  else if (seen == trial->turns && !counts->throttled)
    diagnose(HEALTH_OK, name, "present, and saw all %u branches of a test loop", trial->turns);
  else
    diagnose(HEALTH_WARNING, name,
             "present, but saw %lu branches in a test loop of %u (%lu samples, %lu ambiguous, %lu "
             "gaps, %lu throttled, %lu lost, %lu truncated); %sprefer --coverage=software",
             seen, trial->turns, counts->samples, counts->ambiguous, counts->gaps,
             counts->throttled, counts->lost, counts->truncated,
             counts->throttled ? "raise kernel.perf_event_max_sample_rate, or " : "");
}

/* An empty loop shows the LBR's depth. The verdict comes from one that is long enough for the
 * kernel to throttle it, in a ring that holds all its samples. */
static struct trial try_lbr(void) {
  struct trial first = trace_loop(COVERAGE_LBR, 0);
  if (first.obstacle) return first;
  options.trace_buffer_kb = LONG_RING_KB;
  return trace_loop(COVERAGE_LBR, LONG_SAMPLES * lbr_period(first.lbr_depth, options.lbr_skid));
}

void check_tracing(void) {
  struct trial trial = try_lbr();
  tell("LBR", &trial);
  trial = trace_loop(COVERAGE_BTS, BTS_TURNS);
  tell("BTS", &trial);
}
