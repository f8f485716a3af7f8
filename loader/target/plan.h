/* Chooses the source of coverage. For a program with none compiled in, it writes the *plan* of
 * include/trace-plan.h, which tells the runtime what to patch or to trace. */
#ifndef RETTOKEN_LOADER_TARGET_PLAN_H
#define RETTOKEN_LOADER_TARGET_PLAN_H

#include "trace-plan.h"

#include <stdbool.h>

/* These two take the options of `rettoken run`. */
void plan_choose(enum coverage_source source);
void plan_add_library(const char *name);

bool plan_has_libraries(void);

/* Leaves the plan, if one is needed, where the runtime in `program` finds it. */
void plan_announce(const char *program);

#endif
