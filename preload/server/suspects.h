/* Saves the inputs that raise new suspects, in a folder that all instances of a campaign share.
 *
 * A file is named SITE-CONTEXT-TRY.strong, or .weak if its bytes may equal the fill by chance. A
 * hidden file holds each suspect's tries, and the edges of the runs that it was saved with. */
#ifndef RETTOKEN_SERVER_SUSPECTS_H
#define RETTOKEN_SERVER_SUSPECTS_H

/* Call before the program can change its folder, and after input_identify. */
void suspects_find_folder(void);

/* Call at the snapshot, once the map's size is known. */
void suspects_open(void);

/* Call after each run, while its input and its map are still there. */
void suspects_end_run(void);

#endif
