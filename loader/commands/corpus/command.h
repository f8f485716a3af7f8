/* What the command lines of `rettoken check` and `rettoken cover` have in common: a corpus, and how
 * to run the program on it. */
#ifndef RETTOKEN_LOADER_COMMANDS_CORPUS_COMMAND_H
#define RETTOKEN_LOADER_COMMANDS_CORPUS_COMMAND_H

#include "commands/corpus/corpus.h"
#include "commands/triage/triage.h"
#include "options/cmdline.h"
#include "util/buffer.h"

/* Where `rettoken check` keeps its results, if it is told no other folder. */
#define CHECK_RESULTS "rettoken-check"

/* A replay of `corpus_command_try` that did not end well. Its input may pass the next time. */
struct trial_failure {
  const char *input, *report;
  bool timed_out;
};

/* Starts zeroed, but for `corpus.with_hangs` and the command's own part of `request`. */
struct corpus_command {
  struct corpus corpus;
  struct invocation invocation;
  struct inputs failed;          /* for triage; it has the campaign's settings from the start */
  struct triage_request request; /* for those inputs; its jobs and limits hold for all runs */
  struct buffer trial_failures;
};

/* Takes the operands, the program and the CORPUS_ options. Fails if there is no input. */
void corpus_command_read(struct corpus_command *command, const struct cmdline *line);

/* Fails unless the program loads and touches its input, as a few replays show. */
void corpus_command_try(struct corpus_command *command);

#endif
