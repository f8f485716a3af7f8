/* Lets an access to poisoned memory go ahead, for a run that goes on after an error.
 *
 * Poison and blocks' headers lie in the memory itself, so a write destroys them. They are saved
 * before the write, and mended before the runtime next relies on them. */
#ifndef RETTOKEN_HEAP_DAMAGE_H
#define RETTOKEN_HEAP_DAMAGE_H

#include "base/sys.h"

void damage_init(void);

/* Readies a range for the access. False if the run could not survive that. */
bool damage_allow(uintptr_t start, size_t size, bool write);

/* Whether a write has been allowed. The functions below may be called only then. */
extern bool damage_exists;
/* Whether the last one has yet to be mended. While it has, an inline check that sees the mark asks
 * the runtime, even if the word is no longer a token. */
extern bool damage_is_fresh;

/* Mends what the last few writes have hit. */
void damage_mend_recent(void);

/* For the heap's own files. These take any address, and act if a saved block starts there. */
void damage_mend_block(uintptr_t start);
void damage_note_new_header(uintptr_t start);
void damage_forget_block(uintptr_t start);
void damage_mend_all(void);

#endif
