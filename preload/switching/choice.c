#include "switching/choice.h"

#include "modes/mode.h"

#include <math.h>

/* A switch starts the program afresh, which takes time. So another mode is chosen only if it costs
 * less than this share of what the current one does. */
#define WORTH_A_SWITCH 0.85

static double cost_of(enum mode mode, struct sample sample) {
  if (!mode_row_of(mode)->variant) return INFINITY;
  const struct mode_costs *cost = mode_costs_of(mode);
  double checks = cost->operation * (double)sample.operations;
  return sample.forked
             ? checks + cost->forked + cost->forked_kilobyte * (double)sample.heap_bytes / 1024
             : checks + cost->reset;
}

enum mode choice_by_cost(unsigned available, enum mode current, struct sample sample) {
  enum mode best = current;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    if ((available >> mode & 1) && cost_of(mode, sample) < cost_of(best, sample)) best = mode;
  return cost_of(best, sample) < WORTH_A_SWITCH * cost_of(current, sample) ? best : current;
}

enum mode choice_by_rotation(unsigned available, enum mode current) {
  enum mode next = current;
  do next = (next + 1) % MODE_COUNT;
  while (next != current && !(available >> next & 1));
  return next;
}
