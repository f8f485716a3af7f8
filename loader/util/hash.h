/* Adds strings and numbers to a hash of common/hash.h. Bug ids are made with these, so their
 * results must never change. */
#ifndef RETTOKEN_LOADER_UTIL_HASH_H
#define RETTOKEN_LOADER_UTIL_HASH_H

#include "common/hash.h"

#include <string.h>

static inline uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_add(hash, text, strlen(text) + 1);
}

static inline uint64_t hash_number(uint64_t hash, uint64_t number) {
  return hash_add(hash, &number, sizeof number);
}

#endif
