#include "executor/ration.h"

#include "common/hash.h"
#include "coverage/map.h"
#include "server/input.h"

/* Times are in nanoseconds. */
enum {
  GATES = 2,
  EARLIEST_GATE = 250000,
  TIMES_THE_USUAL = 4, /* for the first gate */
  TIMES_A_SEED = 2,    /* likewise, since the seeds show what work is normal */
  TIMES_THE_GATE_BEFORE = 8,
  TIMES_A_START = 4, /* what a runner's first run gets on top, for its page faults */
  MOST_CREDIT = 1000000000,
  MOST_DEBT = 100000000,
};

/* Each gate's share, in eighths of the time that is spent before the first. */
static const unsigned eighths[GATES] = {2, 3};

/* A fuzzer begins by running each seed several times. So many new inputs in a row show that it has
 * gone on to fuzzing. */
enum { END_OF_SEEDS = 32 };

enum { EDGE_WORDS = 4096 };

static struct ration {
  uint64_t usual, usual_start; /* of runs that have finished, and of runners' first runs */
  uint64_t seeds, seeds_time;  /* the sum of each one's best */
  uint64_t best_time;          /* of the current seed; 0 until it is repeated */
  unsigned new_in_a_row;
  uint64_t input_hash, last_end;
  long credit[GATES];

  uint64_t began, first_gate; /* of the current run; the gate is 0 if it is exempt */
  bool is_first, is_repeat;
  unsigned gate; /* the next that it comes to */

  uint64_t edges[EDGE_WORDS], known_edges[GATES][EDGE_WORDS];
} * ration;

bool ration_prepare(void) { return (ration = sys_map(sizeof *ration, true)); }

static bool is_fuzzing(void) { return ration->new_in_a_row == END_OF_SEEDS; }

static uint64_t choose_first_gate(enum executor executor) {
  uint64_t seed = ration->seeds_time / greater(ration->seeds, 1);
  uint64_t gate = greater(TIMES_THE_USUAL * ration->usual, TIMES_A_SEED * seed);
  /* To cut a loop's run short costs its runner. */
  return greater(gate, greater(EARLIEST_GATE, executor == BY_LOOP ? ration->usual_start : 0));
}

/* The fuzzer repeats an input to time it, to see whether its coverage is stable, or to confirm a
 * hang. Such a run must be whole. */
void ration_begin_run(enum executor executor, bool is_first) {
  struct range input = input_contents();
  uint64_t hash = hash_of_words((const void *)input.start, input.end - input.start);
  ration->is_repeat = hash == ration->input_hash;
  ration->input_hash = hash;
  if (!ration->is_repeat) ration->best_time = 0;
  if (!is_fuzzing()) ration->new_in_a_row = ration->is_repeat ? 0 : ration->new_in_a_row + 1;
  ration->is_first = is_first;
  ration->first_gate = executor == BY_FORK ? 0 : choose_first_gate(executor);
  ration->gate = is_fuzzing() && !ration->is_repeat && ration->first_gate ? 0 : GATES;
  ration->began = sys_now();
}

/* How long the current run has lasted when it comes to a gate. */
static uint64_t time_of(unsigned gate) {
  if (gate == GATES) return UINT64_MAX;
  uint64_t time = ration->first_gate;
  while (gate--) time *= TIMES_THE_GATE_BEFORE;
  return time + (ration->is_first ? TIMES_A_START * ration->usual_start : 0);
}

uint64_t ration_usual_limit(void) { return ration ? ration->first_gate : 0; }

uint64_t ration_next_gate(void) {
  while (ration->gate < GATES && ration->credit[ration->gate] >= 0) ration->gate++;
  return ration->gate < GATES ? ration->began + time_of(ration->gate) : 0;
}

bool ration_lets_pass(void) {
  uint64_t *known = ration->known_edges[ration->gate++], news = 0;
  size_t words = coverage_edge_bits(ration->edges, EDGE_WORDS);
  for (size_t i = 0; i < words; i++) {
    news |= ration->edges[i] & ~known[i];
    known[i] |= ration->edges[i];
  }
  return news;
}

/* Moves an estimate of the median by a small step, which no extreme sample can lengthen. */
static void follow_median(uint64_t *median, uint64_t sample, unsigned steps) {
  uint64_t step = *median / steps + 1;
  *median = !*median ? sample : sample > *median ? *median + step : *median - step;
}

static void settle_shares(uint64_t time, uint64_t fuzzers_time) {
  uint64_t quick = lesser(time, time_of(0)) + lesser(fuzzers_time, ration->first_gate);
  for (unsigned gate = 0; gate < GATES; gate++) {
    uint64_t beyond = lesser(time, time_of(gate + 1)) - lesser(time, time_of(gate));
    long credit = ration->credit[gate] + (long)(quick * eighths[gate] / 8) - (long)beyond;
    ration->credit[gate] = credit > MOST_CREDIT  ? MOST_CREDIT
                           : credit < -MOST_DEBT ? -MOST_DEBT
                                                 : credit;
  }
}

/* A seed's earlier runs are slowed by page faults. */
static void time_seed(uint64_t time) {
  uint64_t best = ration->best_time ? lesser(time, ration->best_time) : time;
  ration->seeds += !ration->best_time;
  ration->seeds_time += best - ration->best_time;
  ration->best_time = best;
}

void ration_end_run(bool was_cut) {
  uint64_t now = sys_now(), time = now - ration->began;
  if (is_fuzzing() && ration->first_gate) settle_shares(time, ration->began - ration->last_end);
  ration->last_end = now;
  if (!ration->first_gate || was_cut) return;
  if (ration->is_first) {
    follow_median(&ration->usual_start, time, 8);
    return;
  }
  follow_median(&ration->usual, time, 64);
  if (!is_fuzzing() && ration->is_repeat) time_seed(time);
}
