/* `rettoken run --confirm`. The program runs twice: as it is, for its output and the runtime's
 * checks, and then silently under Memcheck. */
#ifndef RETTOKEN_LOADER_CONFIRM_SINGLE_H
#define RETTOKEN_LOADER_CONFIRM_SINGLE_H

#define CONFIRM_UNDER_FUZZER                                                                       \
  "--confirm is for one input, not for a fuzzer; leave it out, and `rettoken triage` confirms "    \
  "the campaign's suspects"

/* Fails unless --confirm makes sense here. */
void single_require(const char *path);

/* Ends as the program did, or as it would after a report. */
_Noreturn void single_confirm(const char *path, char **words, const char *preload);

#endif
