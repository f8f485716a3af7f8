/* The system calls of a run that a runner traps: it makes them in a way that it can take back, or
 * refuses them. Whatever is not known here is refused. */
#ifndef RETTOKEN_SERVER_UNDO_H
#define RETTOKEN_SERVER_UNDO_H

#include "server/call.h"

/* Descriptors and output. Output is held back until the run is known to count, so that a run which
 * is repeated in a fork says everything once. */
bool files_prepare(void); /* in the server, before the snapshot of memory */
void files_begin(void);   /* in a new runner */
long files_judge(const struct call *call);
bool files_undo(void);
void files_release_output(void);
void files_drop_output(void);

/* Mappings. */
bool mappings_prepare(void);
void mappings_begin(void);
long mappings_judge(const struct call *call);
bool mappings_undo(void);

#endif
