/* Chooses the memory that may be searched for poison ahead of a loop. */
#ifndef RETTOKEN_POISON_LOOP_AREAS_H
#define RETTOKEN_POISON_LOOP_AREAS_H

#include "rettoken-abi.h"

/* Until a module has been added, every loop keeps its checks. */
void loop_areas_add_module(const struct rettoken_module *module);

#endif
