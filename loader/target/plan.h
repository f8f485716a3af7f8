/* Chooses the source of coverage, and plans the tracing of a program that has none compiled in. */
#ifndef RETTOKEN_LOADER_TARGET_PLAN_H
#define RETTOKEN_LOADER_TARGET_PLAN_H

#include "trace-plan.h"

/* These two take the options of `rettoken run`. */
void plan_choose(enum coverage_source source);
void plan_add_library(const char *name);

/* Leaves the plan, if one is needed, where the runtime in `program` finds it. */
void plan_announce(const char *program);

#endif
