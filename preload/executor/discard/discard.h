/* The option files=discard, which takes back what each run has done to files. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_DISCARD_H
#define RETTOKEN_EXECUTOR_DISCARD_DISCARD_H

#include <stdbool.h>

/* Opens the journal, if the option asks for it. Returns true if this process is a whole run, with
 * no fork server. Someone should then call discard_finish_run when it has ended. */
bool discard_prepare(void);
void discard_finish_run(void);

/* Adds the layer, if the journal is open. */
void discard_start(void);

/* Call when the program has mapped a file so that it shares its writes. */
void discard_note_mapping(int fd);

#endif
