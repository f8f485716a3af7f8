/* Runs of Valgrind's Memcheck. Each has a folder of its own, into which Valgrind writes. */
#ifndef RETTOKEN_LOADER_REPLAY_MEMCHECK_H
#define RETTOKEN_LOADER_REPLAY_MEMCHECK_H

#include "replay/memcheck_output.h"
#include "util/arguments.h"

#define MEMCHECK_MISSING "Valgrind is not on PATH"
#define MEMCHECK_REMEDY "install Valgrind (Debian: valgrind)"

enum { LONGEST_MEMCHECK_OUTPUT = 64 << 20 };

/* The absolute path of Valgrind, or NULL. */
const char *memcheck_find(void);

/* Whether the program, or a library that it starts with, has code in mode uninit. */
bool has_uninit_code(const char *program);

/* Valgrind's command line. `arguments` are the program's, up to a null pointer. Valgrind must be
 * installed. */
struct arguments memcheck_words(const char *folder, const char *program,
                                const char *const *arguments);

/* Sets Valgrind's environment. Call it in the child. */
void memcheck_prepare(void);

/* How many milliseconds a run gets, if it gets `timeout` without Valgrind. */
uint64_t memcheck_limit(uint64_t timeout);

/* All that Valgrind wrote in the folder, as a new string for `memcheck_output_read`. */
char *memcheck_collect(const char *folder);

/* A run without errors clears a suspect only if Valgrind and the program both worked. Returns what
 * went wrong, as a new string, or NULL. It is for a run that ended by itself. `errors` is its
 * stderr. `native_status` is the wait status of a clean run without Valgrind, or STATUS_UNKNOWN. */
char *memcheck_trouble(const struct memcheck_output *output, int status, const char *errors,
                       int native_status);

#endif
