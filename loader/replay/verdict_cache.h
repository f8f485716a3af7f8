/* What Memcheck made of an input, kept so that it need not run again. A verdict holds for one
 * program, command and content, and while no library that the run loaded has changed. */
#ifndef RETTOKEN_LOADER_REPLAY_VERDICT_CACHE_H
#define RETTOKEN_LOADER_REPLAY_VERDICT_CACHE_H

#include "replay/memcheck_output.h"
#include "target/invocation.h"

struct verdicts {
  const char *folder; /* NULL if nothing can be kept */
  uint64_t command;
  uint64_t limit; /* of a run, in milliseconds */
};

/* `results` is the results folder, or NULL. */
struct verdicts verdicts_open(const char *results, const struct recipe *recipe);

/* `content` is the input's hash. `hung` is for a run that reached the limit without a use. */
void verdicts_keep(const struct verdicts *verdicts, uint64_t content,
                   const struct transcript *transcript, bool hung);

/* Returns false if there is none that holds. Otherwise the caller frees the transcript. */
bool verdicts_find(const struct verdicts *verdicts, uint64_t content, struct transcript *transcript,
                   bool *hung);

#endif
