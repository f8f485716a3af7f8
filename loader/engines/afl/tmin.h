/* Shrinks inputs with afl-tmin. That tool accepts any crash, and could drift to another bug. So it
 * does not run the program, but an *oracle*: a fork server of ours that replays each candidate, and
 * answers "crashed" only for the bug in question. Thus the program needs no coverage, and a leak
 * can be shrunk too. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_TMIN_H
#define RETTOKEN_LOADER_ENGINES_AFL_TMIN_H

#include "findings/bugs.h"
#include "target/invocation.h"

#define ORACLE_COMMAND "tmin-judge"

/* The path of afl-tmin. Fails if it is not installed. */
const char *tmin_require(void);

struct minimize_request {
  const struct invocation *invocation;
  const char *tool;   /* the path of afl-tmin */
  const char *result; /* the file that gets each smaller input, as soon as it is found */
  unsigned timeout;   /* for a candidate; it is raised if the bug's own input comes close to it */
  const char *label;  /* of the line that shows the progress */
};

/* Sets the bug's `minimized`, or says why not. */
void minimize(struct bug *bug, const struct minimize_request *request);

/* The oracle's `main`. `words` are the file that describes its goal, and the one that holds each
 * candidate. */
int oracle_command(char **words);

#endif
