/* What the file of each mode defines: NAME_mode, which starts it, and NAME_costs. A field that a
 * mode does not need is left out. */
#ifndef RETTOKEN_MODES_MODE_H
#define RETTOKEN_MODES_MODE_H

#include "modes.h"
#include "rettoken-abi.h"

struct poison_map;

/* How many nanoseconds longer a run takes than in mode token. Switching picks the variant with the
 * least sum. docs/modes.md says how the figures are measured. */
struct mode_costs {
  double forked;          /* for each run by fork */
  double reset;           /* for each run by reset */
  double operation;       /* for each query or change of poison */
  double forked_kilobyte; /* for each kilobyte of small heap blocks, in a run by fork */
  bool counts_operations; /* its checks call process_count_operation */
};

struct mode_runtime {
  /* Sets up the map in which the mode keeps poison. Required if mode_keeps_map says so. */
  const struct poison_map *(*open_map)(void);
  /* Called once, for the first module in this mode, after the poison has been set up. */
  void (*start)(void);
  /* Called after that for every module, whether or not it or any other is in this mode. */
  void (*add_module)(struct rettoken_module *module);
};

#define MODE(id, name, ...)                                                                        \
  extern const struct mode_runtime name##_mode;                                                    \
  extern const struct mode_costs name##_costs;
#include "modes.def"
#undef MODE

static inline const struct mode_runtime *mode_runtime_of(enum mode mode) {
  static const struct mode_runtime *const runtimes[MODE_COUNT] = {
#define MODE(id, name, ...) &name##_mode,
#include "modes.def"
#undef MODE
  };
  return runtimes[mode];
}

static inline const struct mode_costs *mode_costs_of(enum mode mode) {
  static const struct mode_costs *const costs[MODE_COUNT] = {
#define MODE(id, name, ...) &name##_costs,
#include "modes.def"
#undef MODE
  };
  return costs[mode];
}

#endif
