/* Turns the options of `rettoken fuzz` into a folder and flags for each instance of libFuzzer. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_PLAN_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_PLAN_H

#include "campaign/campaign.h"
#include "target/libtool.h"

struct libfuzzer_plan {
  const char *output, *name;
  const char *seeds;        /* NULL if there are none, or the corpus has them already */
  struct arguments command; /* as a replay needs it */
  struct unwrapped target;
  char **arguments;            /* the harness's own */
  struct arguments dictionary; /* words, as the insides of C strings */
  unsigned memory_limit_mb;    /* 0 for none */
  bool allows_large_requests;  /* the limit is not for a single request */
  bool leaks;
  unsigned long timeout_ms, longest_input, runs, seed; /* each 0 unless the user gave it */
};

/* The folder of the corpus that the instances of a campaign share: the queue of the first. */
const char *libfuzzer_corpus(const char *output, const char *name);

/* Instance 0 is the one that holds the corpus. */
const char *libfuzzer_instance_name(const char *name, unsigned index);

/* Writes the records and the dictionary of an instance, and makes its folders. */
void libfuzzer_plan_write(const struct libfuzzer_plan *plan, const struct instance *instance);

/* The command of one process, given the number of those before it, and how many runs they made. All
 * its words are new strings. */
struct arguments libfuzzer_plan_words(const struct libfuzzer_plan *plan,
                                      const struct instance *instance, unsigned long serial,
                                      unsigned long runs_done);

/* In bytes; libFuzzer cuts longer inputs. */
size_t libfuzzer_plan_longest(const struct libfuzzer_plan *plan);

#endif
