/* The fuzzer's shared memory, which it names in environment variables. */
#ifndef RETTOKEN_ENGINES_AFL_MEMORY_H
#define RETTOKEN_ENGINES_AFL_MEMORY_H

#include "common/range.h"

/* Whether the program was given to afl-fuzz with -w (SAND). It is then a second server beside that
 * of the main build, and runs some of the same inputs again, only to see if they crash. */
bool afl_is_sand(void);

/* The log of comparisons, which only the second server of afl-fuzz -c gets. Call this first. */
struct range afl_attach_cmplog(void);
bool afl_is_cmplog(void);

/* As in struct engine. */
bool afl_shares_input_file(void);
struct range afl_attach_map(void);
struct range afl_attach_input(void);

/* Call before each run. The fuzzer clears only the map that it knows. */
void afl_clear_own_map(void);
/* Call after each run, before the fuzzer hears of its end. */
void afl_note_run(void);

#endif
