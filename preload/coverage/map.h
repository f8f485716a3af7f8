/* The fuzzer's map. Each module's counters get whole pages of it, mapped over the counters
 * themselves, so that counting an edge needs no pointer. */
#ifndef RETTOKEN_COVERAGE_MAP_H
#define RETTOKEN_COVERAGE_MAP_H

#include "base/sys.h"
#include "rettoken-abi.h"

/* Gives a module's edge counters their place in the map, now or when that is attached. */
void coverage_add_module(const struct rettoken_module *module);

/* Under a fuzzer: whether any module so far has counters. */
bool coverage_has_counters(void);

/* Lays the map over the modules so far, and returns the size that they need. What the start-up has
 * counted is kept for coverage_prime. */
size_t coverage_attach(void);

/* With the words of the modules that have been attached. */
void coverage_fill_dictionary(void);

/* Adds the start-up's counts to a cleared map, so that a map does not depend on the snapshot. */
void coverage_prime(void);

void coverage_clear(void);
/* The sum of the run's own counts. It is a lower bound, since each stops at a limit. */
unsigned long coverage_edges_taken(void);
uint64_t coverage_hash(void);
/* A bit for each byte of the map that is set, going round in `room` words. Returns how many it
 * used. */
size_t coverage_edge_bits(uint64_t *bits, size_t room);

#endif
