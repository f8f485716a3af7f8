/* Which file is the input, and serving it from the fuzzer's shared memory.
 *
 * AFL++ deletes and recreates the input file for each run, which can cost more than the run. Given
 * shared memory it leaves the file alone, and the server overwrites it in place. */
#ifndef RETTOKEN_SERVER_INPUT_H
#define RETTOKEN_SERVER_INPUT_H

#include "base/sys.h"

#include <sys/stat.h>

/* Looks for the input among the arguments and on stdin. Call before the program can change them. */
void input_identify(char **argv);

bool input_is_stdin(void);
/* Its absolute path; NULL if it is not known to be a named file. */
const char *input_path(void);
/* Whether a path, as given to openat, could lead to the input. Any could if that is unknown. */
bool input_may_be(int directory, const char *path);
/* Whether it is known to. */
bool input_is(int directory, const char *path);

/* Whether shared memory is on offer and could be served. */
bool input_can_be_shared(void);
/* Call once the fuzzer has agreed to it. */
void input_start_sharing(void);

/* Call at the snapshot, if input_contents will be needed. False if the input is unknown. */
bool input_prepare_contents(void);
/* The current input, good until the next call; at most as much as AFL++ takes by default. */
struct range input_contents(void);

/* Readies the current input for a run. `untouched` promises that no run has changed the file. */
void input_deliver(bool untouched);
/* Whether that can be put off, because the file is the server's alone and input_contents is cheap.
 */
bool input_can_wait(void);
void input_file_status(struct stat *status);
/* Readies it for a run that is repeated. */
void input_rewind(void);

#endif
