/* The search of clean_range.S, which lets a loop run without its checks. */
#ifndef RETTOKEN_ARCH_X86_64_CLEAN_RANGE_H
#define RETTOKEN_ARCH_X86_64_CLEAN_RANGE_H

#include "common/range.h"

/* It looks only at ranges that lie within one of these, and needs AVX2 for that. They start empty.
 * poison/loop_areas.c defines them. */
extern struct range clean_range_areas[3];

#endif
