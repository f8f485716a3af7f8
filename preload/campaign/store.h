/* Files in a folder that all instances of a campaign share.
 *
 * A file is written under a hidden name and then renamed, so that no reader sees a part of it. The
 * functions that write return 0 or a negated errno. */
#ifndef RETTOKEN_CAMPAIGN_STORE_H
#define RETTOKEN_CAMPAIGN_STORE_H

#include "base/sys.h"
#include "common/text.h"

/* Starts an empty text with the folder `name` in afl-fuzz's output folder. False if there is none.
 */
bool store_add_folder(struct text *path, const char *name);

/* A hash of the sizes and times of the program's files. Addresses and edges that were stored by one
 * build mean nothing in another. */
uint64_t store_build_hash(void);

/* Makes the folder if need be. */
long store_save(const char *folder, const char *name, struct range contents);

bool store_has(const char *folder, const char *name);
size_t store_count_files(const char *folder);

#endif
