/* Hashes for telling things apart. That for short ones is 64-bit FNV-1a. */
#ifndef RETTOKEN_COMMON_HASH_H
#define RETTOKEN_COMMON_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START 0xcbf29ce484222325

static inline uint64_t hash_add(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
  return hash;
}

/* For long ranges: it takes a word at a time. */
static inline uint64_t hash_of_words(const void *data, size_t size) {
  const uint8_t *bytes = (const uint8_t *)data;
  uint64_t hash = size, word;
  for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
    __builtin_memcpy(&word, bytes, sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
  }
  return hash_add(hash, bytes, size);
}

#endif
