/* Reads a *transcript*: for each process that Valgrind ran, its log and then its XML. The log says
 * where the modules lie, which the XML does not. Valgrind writes one element to a line. */
#ifndef RETTOKEN_LOADER_REPLAY_MEMCHECK_OUTPUT_H
#define RETTOKEN_LOADER_REPLAY_MEMCHECK_OUTPUT_H

#include "findings/uninit_errors.h"
#include "util/buffer.h"

struct module {
  const char *path;
  uint64_t bias; /* what was added to the addresses in its file */
};

struct transcript {
  struct use *uses; /* those that `use_admit` lets through, in order */
  size_t use_count;
  struct module *modules;
  size_t module_count;
  size_t started, finished; /* processes */
  const char *complaint;    /* Valgrind's first, or NULL */
  bool unknown_instruction;
  char *excerpt; /* a short transcript with the same uses */

  /* What the strings above point into. */
  char *text;
  struct buffer parsed; /* of struct xml */
};

/* Any text is safe to read, and it may break off anywhere. */
struct transcript transcript_read(const char *text);
void transcript_free(struct transcript *transcript);

#endif
