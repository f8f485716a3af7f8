/* Counts how often each hash has come up. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_TALLY_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct tally {
  void *tree;
};

/* Returns the count, this time included. */
size_t tally_add(struct tally *tally, uint64_t hash);

bool tally_has(const struct tally *tally, uint64_t hash);

#endif
