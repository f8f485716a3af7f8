/* The questions and changes that do not depend on where poison is kept. */
#include "poison/poison.h"

const struct poison_map *poison_map;
bool poison_in_band = true;

static uintptr_t find_in_map(uintptr_t start, size_t size, unsigned *kind) {
  return poison_map ? poison_map->find(start, size, kind) : 0;
}

uintptr_t poison_find_anywhere(uintptr_t start, size_t size) {
  unsigned kind;
  uintptr_t byte = find_in_map(start, size, &kind);
  return (poison_in_band ? token_find(start, byte ? byte - start : size) : 0) ?: byte;
}

unsigned poison_kind_at(uintptr_t byte) {
  unsigned kind;
  if (find_in_map(byte, 1, &kind)) return kind;
  return poison_in_band && token_find(byte, 1) ? kind_of(tag_at(token_behind(byte))) : POISON_NONE;
}

uintptr_t poison_word_behind(uintptr_t byte) {
  unsigned kind;
  uintptr_t word = align_down(byte, 8);
  if (!find_in_map(byte, 1, &kind)) return token_behind(byte);
  return find_in_map(word, 1, &kind) ? word : word + 8;
}

void poison_copy_to_map(uintptr_t start, uintptr_t end) {
  for (uintptr_t byte; start < end && (byte = token_find(start, end - start));) {
    unsigned kind = kind_of(tag_at(token_behind(byte)));
    start = align_down(byte, 8) + 8;
    poison_map->set(byte, start, kind >= RETTOKEN_HEAD_MALLOC ? RETTOKEN_HEAP : kind);
  }
}
