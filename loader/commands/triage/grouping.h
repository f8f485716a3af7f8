/* Groups findings into bugs, in two steps, because symbolizing costs many times what a replay does.
 * First, findings are grouped by their unsymbolized stacks. Then the smallest input of each stack
 * is replayed with symbols, unless its top frames are those of a stack that has been; and stacks
 * with one signature are merged. Memory grows with the number of stacks, not of inputs. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_GROUPING_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_GROUPING_H

#include "findings/bugs.h"
#include "findings/signature.h"
#include "findings/uninit_errors.h"
#include "replay/replay.h"

/* Takes an unsymbolized replay that ended in a finding or a hang. */
void bugs_add(struct bugs *bugs, const struct replay *replay);

/* Takes an error that Memcheck confirmed, which has its symbols already. `input` is borrowed. */
void bugs_add_uninit_error(struct bugs *bugs, const struct uninit_error *error, const char *input,
                           size_t size);

/* Takes the unsymbolized report of an error that no replay has shown. `input` may be NULL. */
void bugs_add_unreproduced(struct bugs *bugs, const char *report, const char *input, size_t size);

/* From now on, the bugs that are listed stay as they are. */
void bugs_close(struct bugs *bugs);

/* Completes `items`. More findings can be added afterwards. */
void bugs_identify(struct bugs *bugs, const struct invocation *invocation, unsigned jobs);

/* The bug of a report's finding, by its place among those there. NULL if there is no such finding,
 * or if it was never added and identified. */
struct bug *bugs_find(const struct bugs *bugs, const char *report, size_t position);

/* How many findings of the bugs the replays have had. */
size_t bugs_seen(const struct bugs *bugs);

#endif
