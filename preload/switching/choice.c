#include "switching/choice.h"

#include <math.h>

/* Nanoseconds that a run takes beyond the same run in mode token. docs/modes.md has the method. */
static const struct cost {
  double forked, reset, operation, forked_kilobyte;
} costs[MODE_COUNT] = {
    [MODE_SHADOW] = {34000, 200, 0.2, 110},
    [MODE_TREE] = {4500, 300, 19, 0},
    /* lite finds less than token, so it is never chosen for its speed. */
    [MODE_LITE] = {1, 1, 0, 0},
};

/* A switch costs a start-up, so a near tie changes nothing. */
#define WORTH_A_SWITCH 0.85

static double cost_of(enum mode mode, struct sample sample) {
  if (!mode_row_of(mode)->variant) return INFINITY;
  const struct cost *cost = &costs[mode];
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

enum mode choice_by_turn(unsigned available, enum mode current) {
  enum mode next = current;
  do next = (next + 1) % MODE_COUNT;
  while (next != current && !(available >> next & 1));
  return next;
}
