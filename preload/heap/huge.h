/* The mappings of huge blocks. Each such block has one of its own, with holes on both sides, in a
 * zone that is used in rotation. So it costs the same whatever its size, a reset need not look at
 * its pages, and its addresses stay unmapped long after it has left the quarantine. */
#ifndef RETTOKEN_HEAP_HUGE_H
#define RETTOKEN_HEAP_HUGE_H

#include "heap/slot.h"

/* Zeroed memory of `size` bytes, a multiple of the page; or 0. The caller holds the large lock. */
uintptr_t huge_map(size_t size);
/* Makes known the block that now lies in such memory. Its header must be in the first page. */
void huge_add(struct large *large);
/* Forgets the block, and gives its memory back to the kernel. */
void huge_unmap(struct large *large);

/* Whether `address` is in the first page of a mapping, where the header lies. It takes no lock. */
bool huge_has_header_at(uintptr_t address);
/* The block, live or freed, whose mapping holds `address`; or NULL. */
struct large *huge_holding(uintptr_t address);
/* The blocks by rising address: the first for NULL, and NULL after the last. */
struct large *huge_after(const struct large *large);

#endif
