#include "base/engine.h"
#include "engines/afl/afl.h"

static const struct engine *const engines[] = {&afl_engine};

const struct engine *engine_find(void) {
  for (size_t i = 0; i < COUNT_OF(engines); i++)
    if (engines[i]->has_started_us()) return engines[i];
  return NULL;
}
