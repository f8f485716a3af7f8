/* AFL, AFL++ and their tools, such as afl-showmap. */
#ifndef RETTOKEN_ENGINES_AFL_AFL_H
#define RETTOKEN_ENGINES_AFL_AFL_H

#include "base/engine.h"

extern const struct engine afl_engine;

#endif
