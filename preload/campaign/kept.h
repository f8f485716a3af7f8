/* Kept reports: what a run under a fuzzer said of its error, for errors that no replay shows again.
 *
 * The first run to end in an error writes KEY.input and then KEY.txt to the folder `reports`, which
 * all instances share. The key is a hash of the kind, the top frames and the build. Only the thread
 * that writes a report may call kept_is_new and kept_save. */
#ifndef RETTOKEN_CAMPAIGN_KEPT_H
#define RETTOKEN_CAMPAIGN_KEPT_H

#include "base/sys.h"

/* The number of the program's own frames that tell one error from another. */
enum { KEPT_KEY_FRAMES = 3 };

/* Call in the server, at the snapshot. */
void kept_prepare(void);

/* Whether the fuzzer has a folder for reports. */
bool kept_is_wanted(void);

/* Whether a frame is the program's: not in the runtime, the C or C++ library, or no file at all. */
bool kept_counts_frame(uintptr_t pc);

/* Names this process's error, and tells whether its report has yet to be kept. */
bool kept_is_new(const char *kind, const uintptr_t *pcs, size_t count);

/* Whether the report of an error has been kept, and its input too. Any thread may ask. */
bool kept_has_input(const char *kind, const uintptr_t *pcs, size_t count);

/* Saves the report of that error. A failure is only a warning. */
void kept_save(const char *report);

#endif
