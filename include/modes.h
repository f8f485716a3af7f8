/* The rows of modes.def as an enum and a table, for the plugin, the runtime and the loader. */
#ifndef RETTOKEN_INCLUDE_MODES_H
#define RETTOKEN_INCLUDE_MODES_H

#include <stdbool.h>

/* GCC, whose headers the plugin includes, has a MODE_NONE of its own. */
#ifdef __cplusplus
namespace rettoken {
#endif

enum mode {
#define MODE(id, ...) MODE_##id,
#include "modes.def"
#undef MODE
  MODE_COUNT
};

/* How compiled code finds out whether an address is poisoned. */
enum mode_checks {
  CHECKS_NONE,
  CHECKS_TOKENS, /* it looks for a token in the memory itself */
  CHECKS_ASAN,   /* it reads a shadow, with GCC's own AddressSanitizer instrumentation */
  CHECKS_CALLS   /* it calls the runtime, which may keep poison in any way */
};

/* modes.def explains the fields. */
struct mode_row {
  const char *name;
  unsigned flags, rank;
  enum mode_checks checks;
  bool variant, exact, probes;
};

static inline const struct mode_row *mode_row_of(enum mode mode) {
  static const struct mode_row rows[MODE_COUNT] = {
#define MODE(id, name, flags, rank, variant, checks, exact, probes)                                \
  {#name, flags, rank, CHECKS_##checks, variant, exact, probes},
#include "modes.def"
#undef MODE
  };
  return &rows[mode];
}

/* Whether the mode keeps poison in a map, apart from the memory itself, as a shadow or a tree is.
 */
static inline bool mode_keeps_map(const struct mode_row *row) {
  return row->checks == CHECKS_ASAN || row->checks == CHECKS_CALLS;
}

/* Whether a program has a part in `mode`, given the union of its objects' unit flags. Mode none
 * has no flag, so it counts as present in every program. */
static inline bool mode_is_present(enum mode mode, unsigned unit_flags) {
  return (unit_flags & mode_row_of(mode)->flags) == mode_row_of(mode)->flags;
}

/* The mode that such a program is said to be in. */
static inline enum mode mode_of(unsigned unit_flags) {
  enum mode best = MODE_NONE;
  for (int i = 0; i < MODE_COUNT; i++) {
    enum mode mode = (enum mode)i;
    if (mode_is_present(mode, unit_flags) && mode_row_of(mode)->rank > mode_row_of(best)->rank)
      best = mode;
  }
  return best;
}

#ifdef __cplusplus
}
#endif

#endif
