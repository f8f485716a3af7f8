/* The store is a private folder in /tmp. It holds the journal, and for the length of a run the
 * files that the run has removed and the bytes that it has overwritten. Its last user removes it.
 */
#ifndef RETTOKEN_EXECUTOR_DISCARD_STORE_H
#define RETTOKEN_EXECUTOR_DISCARD_STORE_H

#include "executor/discard/files.h"

/* How the store's name begins, and that of each folder that stands in for it on another mount. */
#define STORE_PREFIX ".rettoken-discard-"

/* Makes the store if need be, and maps the journal. The store stays for as long as a copy of the
 * returned descriptor is open. Ends the process on failure. */
long store_open(void);
void store_close(long fd);

/* Maps the journal of a store that another process keeps open. */
bool store_join(void);

struct store_path {
  char text[96];
};
/* The path of the file with this number. */
struct store_path store_path(uint64_t number);

/* Whether this process can rename a file into the store. */
bool store_is_beside(const struct file *file);

/* Whether a path leads into the store or a stand-in. */
bool store_holds(const char *path);

#endif
