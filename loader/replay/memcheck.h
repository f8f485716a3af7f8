/* Runs of Valgrind's Memcheck. Each has a folder of its own, for its transcript. */
#ifndef RETTOKEN_LOADER_REPLAY_MEMCHECK_H
#define RETTOKEN_LOADER_REPLAY_MEMCHECK_H

#include "replay/memcheck_output.h"
#include "util/arguments.h"

#define MEMCHECK_MISSING "Valgrind is not on PATH"
#define MEMCHECK_REMEDY "install Valgrind (Debian: valgrind)"

enum { LONGEST_TRANSCRIPT = 64 << 20 };

/* The absolute path of Valgrind, or NULL. */
const char *memcheck_find(void);

/* Whether the program, or a library that it starts with, has code in mode uninit. */
bool memcheck_suits(const char *program);

/* `arguments` are the program's, up to a null pointer. Valgrind must be there. */
struct arguments memcheck_words(const char *folder, const char *program,
                                const char *const *arguments);

/* Call it in the child. */
void memcheck_prepare(void);

/* How many milliseconds a run gets, if it gets `timeout` without Valgrind. */
uint64_t memcheck_limit(uint64_t timeout);

/* The transcript, as a new string. */
char *memcheck_collect(const char *folder);

/* For a run that ended by itself and showed no use: why that proves nothing, as a new string; or
 * NULL if it does. `errors` is its stderr. `native_status` is the wait status of a clean run
 * without Valgrind, or STATUS_UNKNOWN. */
char *memcheck_trouble(const struct transcript *transcript, int status, const char *errors,
                       int native_status);

#endif
