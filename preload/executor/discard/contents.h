/* Copies of the bytes that a run overwrites. A copy holds them at their own offsets. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_CONTENTS_H
#define RETTOKEN_EXECUTOR_DISCARD_CONTENTS_H

#include "executor/discard/journal.h"

/* Adds a file's bytes from `start` up to `end` to the copy of this number. */
long contents_save(long fd, uint64_t copy, int64_t start, int64_t end);

/* Gives a file the size and the bytes of an ORIGINAL record. */
long contents_restore(long fd, const struct record *original);

#endif
