#include "engines/libfuzzer/tally.h"

#include "util/util.h"

#include <search.h>
#include <stdlib.h>

struct count {
  uint64_t hash;
  size_t times;
};

static int by_hash(const void *one, const void *other) {
  const struct count *a = one, *b = other;
  return (a->hash > b->hash) - (a->hash < b->hash);
}

size_t tally_add(struct tally *tally, uint64_t hash) {
  struct count *fresh = checked(malloc(sizeof *fresh));
  *fresh = (struct count){hash, 0};
  struct count *entry = *(struct count **)checked(tsearch(fresh, &tally->tree, by_hash));
  if (entry != fresh) free(fresh);
  return ++entry->times;
}

bool tally_has(const struct tally *tally, uint64_t hash) {
  return tfind(&(struct count){hash, 0}, &tally->tree, by_hash);
}
