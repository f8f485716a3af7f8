/* A hash for telling short things apart: 64-bit FNV-1a. */
#ifndef RETTOKEN_COMMON_HASH_H
#define RETTOKEN_COMMON_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START 0xcbf29ce484222325

static inline uint64_t hash_add(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
  return hash;
}

#endif
