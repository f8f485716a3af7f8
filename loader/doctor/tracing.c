#include "doctor/checks.h"

#include "hardware.h"

/* A context switch spoils a try. */
enum { TURNS = 500, TRIES = 5 };

extern const char known_loop[] __attribute__((visibility("hidden")));
extern const char known_branch[] __attribute__((visibility("hidden")));

/* Takes the branch TURNS times. */
__attribute__((noinline)) static void run_loop(void) {
  unsigned left = TURNS + 1;
  __asm__ volatile("known_loop: dec %0; known_branch: jnz known_loop" : "+r"(left) : : "cc");
}

static bool is_in_loop(uintptr_t address) {
  return address == (uintptr_t)known_loop || address == (uintptr_t)known_branch;
}

static unsigned long seen;

static void take(uintptr_t source, uintptr_t target) {
  seen += source == (uintptr_t)known_branch && target == (uintptr_t)known_loop;
}

static void check_source(const char *name, enum coverage_source source) {
  struct trace_counts counts;
  struct sink sink = {is_in_loop, take, &counts};
  seen = 0;
  for (int i = 0; i < TRIES && seen != TURNS; i++) {
    struct plan_hardware found;
    struct perf perf;
    counts = (struct trace_counts){0};
    seen = 0;
    const char *obstacle = hardware_try(source, &found, &perf, &sink);
    if (obstacle) {
      diagnose(HEALTH_NOTE, name, "absent: %s; --coverage=software needs no hardware", obstacle);
      return;
    }
    run_loop();
    lbr_fill(found.lbr_depth);
    perf_finish(&perf);
  }
  if (seen == TURNS)
    diagnose(HEALTH_OK, name, "present, and saw all %d branches of a test loop", TURNS);
  else
    diagnose(HEALTH_WARNING, name,
             "present, but saw %lu branches in a test loop of %d (%lu samples, %lu ambiguous, %lu "
             "gaps, %lu throttled, %lu lost, %lu truncated); prefer --coverage=software",
             seen, TURNS, counts.samples, counts.ambiguous, counts.gaps, counts.throttled,
             counts.lost, counts.truncated);
}

void check_tracing(void) {
  check_source("LBR", COVERAGE_LBR);
  check_source("BTS", COVERAGE_BTS);
}
