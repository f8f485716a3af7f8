/* The shell script in a bug's folder that runs its input as triage did, by itself or under gdb. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_SCRIPT_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_SCRIPT_H

#include "commands/triage/triage.h"
#include "findings/bugs.h"

/* The script finds these two beside itself. The second is there if the replay ignored places. */
#define INPUT_NAME "input"
#define IGNORE_NAME "ignore.txt"

/* Returns the script's path. */
const char *script_write(const char *folder, const struct bug *bug,
                         const struct triage_request *request);

#endif
