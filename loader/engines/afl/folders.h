/* The layout of AFL's output. A *campaign* is the folder given with -o. It holds a folder for each
 * *instance* of the fuzzer, with that instance's queue, crashes and hangs. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_FOLDERS_H
#define RETTOKEN_LOADER_ENGINES_AFL_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* In a campaign of `rettoken fuzz`: the folder that it ran in. Locked while it runs. */
#define DIRECTORY_RECORD ".rettoken-directory"

/* Also there: its LD_LIBRARY_PATH, if it had one. */
#define LIBRARY_PATH_RECORD ".rettoken-library-path"

/* In an instance's folder: the runtime's messages. */
#define MESSAGE_LOG "rettoken.log"

/* The campaign's LD_LIBRARY_PATH, or NULL. */
const char *campaign_library_path(const char *campaign);

bool folder_is_instance(const char *path);

/* How many inputs the instance has saved in "crashes" or "hangs", in earlier sessions too. */
size_t instance_count(const char *instance, const char *kind);

/* Whether it holds anything but copies of the seeds, which afl-fuzz would delete on a new start. */
bool instance_has_results(const char *instance);

/* Whether libFuzzer ran in it. `rettoken fuzz` lays its folder out as AFL would. */
bool instance_is_libfuzzer(const char *instance);

/* Visits the instance's folders of crashes and hangs, and those of its earlier sessions. */
void instance_each_folder_of_findings(const char *instance,
                                      void (*visit)(const char *path, void *context),
                                      void *context);

/* The folder of the instance's corpus, as a new string. */
char *instance_queue(const char *instance);

/* Whether a file among the crashes is the note that afl-fuzz leaves there. */
bool is_afl_readme(const char *path);

/* Whether a file of the queue is a copy of one of the first inputs. */
bool is_afl_seed(const char *path);

/* When the instance last started. If that is unknown: 1 if it still records its command, else 0. */
time_t instance_start_time(const char *instance);

/* When any instance last started, in nanoseconds since 1970; 0 if that is unknown. */
int64_t campaign_last_start(const char *campaign);

/* An instance that is killed as it starts leaves a lock file, for which the next would wait for
 * ever. Call this only while no instance runs. */
void campaign_remove_stale_lock(const char *campaign);

/* The socket that an instance's server was fuzzed on, or NULL. */
const char *instance_socket(const char *instance);
/* Whether its command had the option --files=discard. */
bool instance_discards_files(const char *instance);

#endif
