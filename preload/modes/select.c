#include "modes/select.h"

#include "base/process.h"
#include "heap/heap.h"
#include "modes/mode.h"
#include "poison/poison.h"

/* Runs the next statement for each `mode` of a set. */
#define FOR_EACH_MODE(mode, set)                                                                   \
  for (enum mode mode = 0; (mode) < MODE_COUNT; (mode)++)                                          \
    if ((set) >> (mode)&1)

enum { ALL_MODES = (1 << MODE_COUNT) - 1 };

unsigned modes_present(void) {
  unsigned set = 0;
  FOR_EACH_MODE(mode, ALL_MODES) {
    set |= (unsigned)mode_is_present(mode, traits.unit_flags) << mode;
  }
  return set;
}

unsigned modes_with_checks(enum mode_checks checks) {
  unsigned set = 0;
  FOR_EACH_MODE(mode, ALL_MODES) { set |= (unsigned)(mode_row_of(mode)->checks == checks) << mode; }
  return set;
}

unsigned modes_with_map(void) {
  unsigned set = 0;
  FOR_EACH_MODE(mode, ALL_MODES) { set |= (unsigned)mode_keeps_map(mode_row_of(mode)) << mode; }
  return set;
}

void modes_add_names(struct text *text, unsigned modes) {
  const char *separator = "";
  FOR_EACH_MODE(mode, modes) {
    text_add(text, "%s%s", separator, mode_row_of(mode)->name);
    separator = " or ";
  }
}

/* A process has one map at most, and none beside the probes for uninitialised memory. */
static void refuse_mixtures(unsigned present) {
  const char *with_map = NULL;
  unsigned maps = modes_with_map();
  FOR_EACH_MODE(mode, present & maps) {
    const char *name = mode_row_of(mode)->name;
    if (with_map)
      sys_fatal("this program has parts in mode %s and parts in mode %s; build all in one",
                with_map, name);
    with_map = name;
  }
  FOR_EACH_MODE(mode, present) {
    if (!with_map || !mode_row_of(mode)->probes) continue;
    char buffer[128];
    struct text names = text_on(buffer, sizeof buffer);
    modes_add_names(&names, maps);
    sys_fatal("this program has parts in mode %s and in mode %s; build all in one",
              mode_row_of(mode)->name, buffer);
  }
}

/* Makes the runtime keep poison wherever some module's checks look for it. */
static void choose_poison(unsigned present) {
  bool tokens = false, exact_tokens = false;
  FOR_EACH_MODE(mode, present) {
    const struct mode_row *row = mode_row_of(mode);
    if (mode_keeps_map(row) && !poison_map) heap_use_map(mode_runtime_of(mode)->open_map());
    tokens |= row->checks == CHECKS_TOKENS;
    exact_tokens |= row->checks == CHECKS_TOKENS && row->exact;
  }
  poison_exact = exact_tokens || !tokens;
  poison_in_band = tokens || !poison_map;
}

void modes_add_module(struct rettoken_module *module) {
  static unsigned started;
  unsigned present = modes_present();
  /* Under Memcheck, mode uninit has replaced the poison with an empty map, which must stay. */
  if (!process.under_memcheck) {
    refuse_mixtures(present);
    choose_poison(present);
  }
  FOR_EACH_MODE(mode, present & ~started) {
    started |= 1U << mode;
    if (mode_runtime_of(mode)->start) mode_runtime_of(mode)->start();
  }
  FOR_EACH_MODE(mode, ALL_MODES) {
    if (mode_runtime_of(mode)->add_module) mode_runtime_of(mode)->add_module(module);
  }
}
