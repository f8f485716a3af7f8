/* rettoken's interface for programs with allocators of their own.
 *
 * Poison is written into the memory itself, so it replaces what was there: keep free-list links
 * outside the poisoned range. In a build without rettoken both calls do nothing.
 */
#ifndef RETTOKEN_H
#define RETTOKEN_H

#include <stddef.h>

#ifdef __RETTOKEN__

#ifdef __cplusplus
extern "C" {
#endif

/* Makes an access to the range an error of kind use-after-poison. The start is exact to the byte
 * if a whole aligned 8-byte word follows it in the range; the end is rounded down to such a word.
 * Ranges narrower than 16 bytes may be stepped over by wide accesses. */
void rettoken_poison(void *start, size_t size);

/* Makes the range usable again. Bytes that were poisoned read as zero; others keep their values.
 * The end is exact to the byte if a poisoned word follows it; the start is rounded down. */
void rettoken_unpoison(void *start, size_t size);

#ifdef __cplusplus
}
#endif

#else
#define rettoken_poison(start, size) ((void)(start), (void)(size))
#define rettoken_unpoison(start, size) ((void)(start), (void)(size))
#endif

#endif
