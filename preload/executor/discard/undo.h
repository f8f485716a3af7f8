/* Takes back the changes that the journal tells of. All of this needs the journal's lock. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_UNDO_H
#define RETTOKEN_EXECUTOR_DISCARD_UNDO_H

#include "executor/discard/journal.h"

/* Takes back all changes of one owner, and those that other owners have built on them. */
void undo_all_of(struct owner *whose);

/* Takes back one change, which no later one may depend on. It does no harm if the change never
 * happened, or if a process that was killed has begun to take it back. */
void undo_record(struct record *record);

/* If a run was killed just as it made a file, notes which file that is. Call after taking the lock.
 */
void undo_settle_last(void);

/* Drops the records of an owner whose keeper was killed, and tells the user what they were. They
 * are not undone, since the user may have worked on those files since. */
void undo_abandon(const struct owner *lost);

#endif
