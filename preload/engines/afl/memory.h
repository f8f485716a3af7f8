/* The fuzzer's shared memory, which it names in environment variables. */
#ifndef RETTOKEN_ENGINES_AFL_MEMORY_H
#define RETTOKEN_ENGINES_AFL_MEMORY_H

#include "common/range.h"

/* Whether the program was given to afl-fuzz with -w (SAND). It is then a second server beside that
 * of the main build, and runs some of the same inputs again, only to see if they crash. */
bool afl_is_sand(void);

/* As in struct engine. */
struct range afl_attach_map(void);
struct range afl_attach_input(void);

/* Call before each run. The fuzzer clears only the map that it knows. */
void afl_clear_own_map(void);

#endif
