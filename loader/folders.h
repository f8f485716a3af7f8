/* The layout of AFL's output. A *campaign* is the folder given with -o. It holds a folder for each
 * *instance* of the fuzzer, with that instance's queue, crashes and hangs. */
#ifndef RETTOKEN_LOADER_FOLDERS_H
#define RETTOKEN_LOADER_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

/* In a campaign of `rettoken fuzz`: the folder that it ran in. Locked while it runs. */
#define DIRECTORY_RECORD ".rettoken-directory"

/* Also there: its LD_LIBRARY_PATH, if it had one. */
#define LIBRARY_PATH_RECORD ".rettoken-library-path"

/* In an instance's folder: the runtime's messages. */
#define MESSAGE_LOG "rettoken.log"

/* Calls `visit`, unless that is NULL, for each entry that is not hidden and matches the glob
 * `pattern`. Returns how many there were, with errno set if the folder cannot be read. */
size_t folder_each(const char *folder, const char *pattern,
                   void (*visit)(const char *path, void *context), void *context);

/* The campaign's LD_LIBRARY_PATH, or NULL. */
const char *campaign_library_path(const char *campaign);

bool folder_is_instance(const char *path);

/* How many inputs the instance has saved in "crashes" or "hangs", in earlier sessions too. */
size_t instance_count(const char *instance, const char *kind);

/* Whether it holds anything but copies of the seeds, which afl-fuzz would delete on a new start. */
bool instance_has_results(const char *instance);

#endif
