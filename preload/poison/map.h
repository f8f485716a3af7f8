/* Poison that is kept apart from the memory that it speaks of: in a shadow, or in a tree.
 *
 * A process has at most one map, from its first module that was built for one. The heap keeps its
 * headers and redzones in band even then, since free checks them. */
#ifndef RETTOKEN_POISON_MAP_H
#define RETTOKEN_POISON_MAP_H

#include "base/sys.h"

/* All are safe in threads and signal handlers, keep errno, and leave the program's memory alone. */
struct poison_map {
  /* The shadow cannot poison the start of a word without the rest, and then poisons less. */
  void (*set)(uintptr_t start, uintptr_t end, unsigned kind);
  /* For the same reason it may clear from the start of the first word. */
  void (*clear)(uintptr_t start, uintptr_t end);
  /* The first poisoned byte and its kind, or 0. */
  uintptr_t (*find)(uintptr_t start, size_t size, unsigned *kind);
  /* Tells of memory that the program may come to use. False if there is no room to keep track. */
  bool (*cover)(uintptr_t start, uintptr_t end);
};

extern const struct poison_map shadow_map, tree_map;
extern const struct poison_map *poison_map; /* NULL if tokens are all there is */

/* Around a fork. */
void tree_lock(void);
void tree_unlock(void);

#endif
