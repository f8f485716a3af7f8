/* Reads Memcheck's output: for each process that Valgrind ran, its log and then its XML. The log
 * says where the modules were loaded, which the XML does not. The whole is no XML document, so it
 * is scanned by line, and each element of interest is parsed by itself. Valgrind starts each
 * element on a new line. */
#ifndef RETTOKEN_LOADER_REPLAY_MEMCHECK_OUTPUT_H
#define RETTOKEN_LOADER_REPLAY_MEMCHECK_OUTPUT_H

#include "findings/uninit_errors.h"
#include "util/buffer.h"

struct module {
  const char *path;
  uint64_t bias; /* what was added to the addresses in its file */
};

struct memcheck_output {
  struct uninit_error *errors; /* those that `uninit_error_admit` lets through, in order */
  size_t error_count;
  struct module *modules;
  size_t module_count;
  size_t started, finished; /* processes */
  const char *complaint;    /* Valgrind's first, or NULL */
  bool unknown_instruction;
  char *excerpt; /* the lines that matter; reading them gives the same errors */

  /* What the strings above point into. */
  char *text;
  struct buffer parsed; /* of struct xml */
};

/* Any text is safe to read, and it may break off anywhere. */
struct memcheck_output memcheck_output_read(const char *text);
void memcheck_output_free(struct memcheck_output *output);

#endif
