#include "engines/libfuzzer/tally.h"

#include "util/util.h"

#include <search.h>
#include <stdlib.h>

struct entry {
  uint64_t hash;
  size_t count;
};

static int by_hash(const void *one, const void *other) {
  const struct entry *a = one, *b = other;
  return (a->hash > b->hash) - (a->hash < b->hash);
}

size_t tally_add(struct tally *tally, uint64_t hash) {
  struct entry *fresh = checked(malloc(sizeof *fresh));
  *fresh = (struct entry){hash, 0};
  struct entry *entry = *(struct entry **)checked(tsearch(fresh, &tally->tree, by_hash));
  if (entry != fresh) free(fresh);
  return ++entry->count;
}

bool tally_has(const struct tally *tally, uint64_t hash) {
  return tfind(&(struct entry){hash, 0}, &tally->tree, by_hash);
}
