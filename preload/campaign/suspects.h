/* Saves the inputs that raise new suspects, in a folder that all instances of a campaign share.
 *
 * A file is named SITE-CONTEXT-TRY.strong, or .weak if its bytes may equal the fill by chance. A
 * hidden file holds each suspect's tries, and the edges of the runs that it was saved with. */
#ifndef RETTOKEN_CAMPAIGN_SUSPECTS_H
#define RETTOKEN_CAMPAIGN_SUSPECTS_H

#include <stddef.h>

/* Call before the program can change its folder. */
void suspects_find_folder(void);

/* Call at the snapshot. */
void suspects_open(size_t map_size);

/* Call after each run, while its input and its map are still there. */
void suspects_end_run(void);

#endif
