/* `rettoken run --confirm`. The program runs twice: as it is, for its output and the runtime's
 * checks, and then silently under Memcheck. */
#ifndef RETTOKEN_LOADER_COMMANDS_RUN_CONFIRM_H
#define RETTOKEN_LOADER_COMMANDS_RUN_CONFIRM_H

/* Fails unless --confirm makes sense here. */
void confirm_require(const char *path);

/* Ends as the program did, or as it would after a report. */
_Noreturn void confirm_run(const char *path, char **words, const char *preload);

#endif
