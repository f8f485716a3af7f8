/* Messages, strings and paths for the loader and the compiler wrappers. Both programs are
 * short-lived, so they free only what they allocate over and over: for each input, or on each tick
 * of a campaign. */
#ifndef RETTOKEN_LOADER_UTIL_UTIL_H
#define RETTOKEN_LOADER_UTIL_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Exit statuses; the last two are the shell's. */
enum { STATUS_FAILED = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* What `fail` exits with for STATUS_FAILED. A command for which status 1 means that it found
 * something sets another. */
extern int failure_status;

/* These three print one line, escaped for a terminal. */
void say(FILE *out, const char *message, ...) __attribute__((format(printf, 2, 3)));

/* To stderr, after this program's name. */
void note(const char *message, ...) __attribute__((format(printf, 1, 2)));

/* Prints as `note` does, marked as an error, and exits. */
_Noreturn void fail(int status, const char *message, ...) __attribute__((format(printf, 2, 3)));

/* Returns `allocation`, or fails if it is null. */
void *checked(void *allocation) __attribute__((returns_nonnull));

/* A new string. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Sets an environment variable, or fails. */
void set_variable(const char *name, const char *value);

/* What follows `prefix` in `string`, or NULL if it starts otherwise. */
const char *after(const char *string, const char *prefix);

/* "s", unless there is just one. */
const char *plural(size_t count);

/* The absolute path of this program. */
const char *own_path(void);

/* Whether `word` is among the |-separated `words`. */
bool is_one_of(const char *word, const char *words);

/* The absolute path of the folder that holds the plugin and the runtime of this copy of rettoken,
 * be it a build tree, installed, or installed and then moved. */
const char *library_folder(void);

#endif
