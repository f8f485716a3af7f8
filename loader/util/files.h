/* Files and folders, and the scratch folder of this process. */
#ifndef RETTOKEN_LOADER_UTIL_FILES_H
#define RETTOKEN_LOADER_UTIL_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* The first or the last `limit` bytes as a new string, in which a zero byte has become a space.
 * NULL if the file cannot be read. */
char *file_head(const char *path, size_t limit);
char *file_tail(const char *path, size_t limit);

/* The first line of a small file, as a new string; NULL if it cannot be read. */
char *file_line(const char *path);

/* In text made of "key: value" lines, the value as a new string; NULL if it is missing. */
char *text_field(const char *text, const char *key);

/* The last line that is not blank, as a new string. */
char *text_last_line(const char *text);

/* These put a new file in the place of any other, and fail if they cannot. */
int file_create(const char *path);
FILE *file_create_stream(const char *path);
void file_write(const char *path, const char *text);

/* Fails unless all that was written has arrived. */
void file_close_stream(FILE *file, const char *path);

/* Returns why `from` cannot be read, as an errno value, or 0. Fails if `to` cannot be written. The
 * two may be the same file. */
int file_copy(const char *from, const char *to);

/* Adds the file's bytes to a hash of hash.h. Returns false if it cannot be read. */
bool file_hash(const char *path, uint64_t *hash);

enum { NANOSECONDS = 1000 * 1000 * 1000 }; /* in a second */

/* One of a file's times as a single number. */
static inline int64_t nanoseconds(struct timespec time) {
  return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

/* Whether both paths lead to one file. */
bool file_is(const char *path, const char *other);

/* Whether `folder`/`name` exists. */
bool folder_has(const char *folder, const char *name);
bool is_folder(const char *path);

/* Makes the folder and those above it. Returns false, with errno set, unless it is then there and
 * can be written to. */
bool folder_make(const char *path);

/* Calls `visit`, unless that is NULL, for each entry that is not hidden and matches the glob
 * `pattern`. Returns how many there were, with errno set if the folder cannot be read. */
size_t folder_each(const char *folder, const char *pattern,
                   void (*visit)(const char *path, void *context), void *context);

/* Removes a folder and all in it, without following links. */
void folder_remove(const char *path);

/* The path of `folder`/`path`, or `path` itself if that is absolute. NULL stands for our folder. */
const char *path_in(const char *folder, const char *path);

/* A new string: the absolute path of a name in a private folder that is removed at exit. It can
 * stand in double quotes in a sanitizer's options. */
char *scratch_path(const char *name);

/* Removes that folder ahead of the exit. */
void scratch_remove(void);

/* A descriptor of a temporary file that has no name, and so needs no cleaning up. */
int scratch_file(void);

#endif
