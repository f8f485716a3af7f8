/* A cache of Memcheck's verdicts, so that the next triage need not run it again. A verdict holds
 * for one program, command and input, and while no library that the run loaded has changed. */
#ifndef RETTOKEN_LOADER_REPLAY_VERDICT_CACHE_H
#define RETTOKEN_LOADER_REPLAY_VERDICT_CACHE_H

#include "replay/memcheck_output.h"
#include "target/invocation.h"

struct verdict_cache {
  const char *folder; /* NULL if nothing can be kept */
  uint64_t command;
  uint64_t limit; /* of a run, in milliseconds */
};

/* `results` is the results folder, or NULL. */
struct verdict_cache verdict_cache_open(const char *results, const struct invocation *invocation);

/* `content` is the input's hash. `hung` is for a run that reached the limit without an error. */
void verdict_cache_keep(const struct verdict_cache *cache, uint64_t content,
                        const struct memcheck_output *output, bool hung);

/* Returns false if no verdict holds. Otherwise the caller frees `output`. */
bool verdict_cache_find(const struct verdict_cache *cache, uint64_t content,
                        struct memcheck_output *output, bool *hung);

#endif
