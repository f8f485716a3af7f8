/* Shrinks inputs with afl-tmin. That takes any crash for the right one, so it does not run the
 * program. It runs the *judge*: a fork server that replays each candidate, and answers "crashed"
 * only for the bug in question. So the program needs no coverage, and a leak can be shrunk too. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_TMIN_H
#define RETTOKEN_LOADER_ENGINES_AFL_TMIN_H

#include "findings/bugs.h"
#include "target/invocation.h"

#define JUDGE_COMMAND "tmin-judge"

/* The path of afl-tmin. Fails if it is not installed. */
const char *tmin_require(void);

/* Sets the bug's `minimized`, or says why not. `tool` is the path of afl-tmin. */
void minimize(struct bug *bug, const struct recipe *recipe, const char *tool);

/* `words` are the file that describes the case, and the one that holds each candidate. */
int judge_command(char **words);

#endif
