#include "switching/sampling.h"

#include "arch/x86_64/ticks.h"
#include "common/options.h"
#include "coverage/map.h"
#include "modes/mode.h"
#include "switching/choice.h"

enum {
  SAMPLED_RUNS = 32, /* runs in one sample */
  WIDEST_GAP = 64,   /* between two samples, in units of the option sample_every */
  SHIFT_FACTOR = 3,  /* runs that become this much slower or faster call for a new sample */
  SMOOTHING = 64     /* roughly how many runs the moving average of their time covers */
};

static bool has_choice(void) {
  return shared->variants.available & (shared->variants.available - 1);
}

void sampling_begin_run(void) {
  if (LIKELY(!has_choice())) return;
  bool wanted = !shared->sampling.runs_to_skip;
  if (this_run.sampling != wanted) this_run.sampling = wanted;
  shared->sampling.began = ticks_now();
}

/* Counts a change of heap tier if this run needed another one than the run before. */
static void note_tier(void) {
  unsigned tier = HEAP_1G;
  while (tier < HEAP_UNLIMITED && shared->usage.heap_peak > heap_tier_bytes(tier)) tier++;
  shared->usage.heap_peak = 0;
  if (options.heap != HEAP_AUTO || tier - HEAP_1G == shared->tiers_up) return;
  shared->tiers_up = tier - HEAP_1G;
  shared->counts.tier_changes++;
}

/* The queries and changes of poison in the sampled runs. Only a mode whose checks call the runtime
 * can count them. In the others they are estimated from the edges taken, by the ratio that was last
 * counted. The edges alone would mislead: counters saturate, so a hot loop would seem a short run.
 */
static unsigned long operations(struct sampling_state *state) {
  double edges = (double)state->edges + 1;
  if (mode_costs_of(shared->variants.current)->counts_operations)
    state->operations_per_edge = (double)shared->usage.operations / edges;
  return (unsigned long)(edges * (state->operations_per_edge ?: 1));
}

/* Ends a sample: picks a mode, and sets the gap to the next sample, which doubles while the choice
 * stays the same. */
static void choose(struct sampling_state *state, enum executor executor) {
  struct variants_state *variants = &shared->variants;
  struct sample sample = {operations(state) / state->runs, shared->usage.small_bytes / state->runs,
                          executor == BY_FORK};
  variants->wanted = options.switching == SWITCHING_ROTATE
                         ? choice_by_rotation(variants->available, variants->current)
                         : choice_by_cost(variants->available, variants->current, sample);
  bool holds = variants->wanted == variants->current;
  state->gap = holds ? lesser(greater(2 * state->gap, 1), WIDEST_GAP) : 1;
  state->runs_to_skip = state->gap * options.sample_every;
  state->ticks_at_choice = holds ? state->usual_ticks : 0;
  state->settling = holds ? 0 : SMOOTHING;
  state->runs = state->edges = shared->usage.operations = shared->usage.small_bytes = 0;
}

/* Keeps a moving average of the time of a run, and takes a sample at once if that has moved far
 * since the last choice. One slow run must not cause this, so it counts as four usual ones at most.
 */
static void watch_run_time(struct sampling_state *state) {
  uint64_t ticks = ticks_now() - state->began, usual = state->usual_ticks;
  if (usual && state->settling != SMOOTHING)
    ticks = usual - usual / SMOOTHING + lesser(ticks, 4 * usual) / SMOOTHING;
  state->usual_ticks = ticks;
  if (state->settling && --state->settling == 0) state->ticks_at_choice = ticks;
  uint64_t before = state->ticks_at_choice;
  if (!before || options.switching != SWITCHING_AUTO) return;
  if (ticks < before / SHIFT_FACTOR) state->operations_per_edge = 0;
  if (ticks < before / SHIFT_FACTOR || ticks > before * SHIFT_FACTOR)
    state->runs_to_skip = state->gap = state->ticks_at_choice = 0;
}

void sampling_end_run(enum executor executor) {
  if (UNLIKELY(shared->usage.heap_peak || shared->tiers_up)) note_tier();
  if (LIKELY(!has_choice())) return;
  struct sampling_state *state = &shared->sampling;
  bool sampled = !state->runs_to_skip;
  state->runs_to_skip -= !sampled;
  watch_run_time(state);
  if (!sampled) return;
  state->edges += coverage_edges_taken();
  if (++state->runs == SAMPLED_RUNS) choose(state, executor);
}
