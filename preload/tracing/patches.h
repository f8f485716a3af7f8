/* Runs a file's code in the copy that the loader has made of it; see loader/rewrite/code.h. */
#ifndef RETTOKEN_TRACING_PATCHES_H
#define RETTOKEN_TRACING_PATCHES_H

#include "base/segments.h"
#include "trace-plan.h"

/* The plan must stay mapped. */
void patches_apply(const struct plan *plan, const struct plan_image *part,
                   const struct image *image);

#endif
