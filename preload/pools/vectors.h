/* The spare capacity of std::vector. The plugin turns on libstdc++'s annotations, and sends them
 * here. Those bytes hold nothing, so tokens simply overwrite them. */
#ifndef RETTOKEN_POOLS_VECTORS_H
#define RETTOKEN_POOLS_VECTORS_H

#include "poison/poison.h"

/* Whether any vector has been annotated. */
extern bool vectors_in_use;

/* Follows a container's size in the poison map. */
void vectors_annotate_map(uintptr_t end, uintptr_t old_middle, uintptr_t middle);

/* Code without annotations grows a vector into its poison. If this poisoned byte may have been
 * reached that way, clears the poison of its block and returns true. From then on no vector gets
 * any. It is slow. */
bool vectors_clear_if_stale(uintptr_t byte);

#endif
