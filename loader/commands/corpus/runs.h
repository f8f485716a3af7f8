/* Runs each input of a corpus once, as a fuzzer would: each *job* has a fork server, which resets
 * the program between inputs. */
#ifndef RETTOKEN_LOADER_COMMANDS_CORPUS_RUNS_H
#define RETTOKEN_LOADER_COMMANDS_CORPUS_RUNS_H

#include "commands/corpus/command.h"

enum run_end {
  RUN_CLEAN, /* whatever its exit status */
  RUN_FAILED,
  RUN_TIMED_OUT,
};

/* The strings are good until the callback returns. */
struct run {
  const char *input;
  unsigned job;
  enum run_end end;
  int status;         /* the wait status, or STATUS_UNKNOWN if the server ended with the run */
  const char *report; /* without symbols; NULL if there is none */
};

/* Only `done` is required of the callbacks. */
struct runs {
  struct corpus_command *command;
  void (*prepare)(unsigned job, void *context); /* in the process of a new server */
  void (*started)(unsigned job, void *context); /* once that has come to its snapshot */
  void (*done)(const struct run *run, void *context);
  void *context;
};

/* Whether the program gets the runtime, and so its fork server. */
bool runs_are_possible(const struct invocation *invocation);

/* Where the servers save the suspects of mode uninit. */
const char *runs_suspects_folder(void);

/* Shows progress as it goes. Inputs that cannot be read are noted in the corpus. Fails if a server
 * does not start. */
void runs_make(const struct runs *runs);

#endif
