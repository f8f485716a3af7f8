/* Reads what one process of libFuzzer has printed. Any text is safe to read. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_OUTPUT_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

struct libfuzzer_output {
  double runs, speed, edges, corpus; /* the latest of each */
  bool has_started;                  /* it has run the whole corpus, and begun to mutate */
  bool is_done;                      /* it has reached a limit that it was given */
  const char *report;                /* where the report of a finding starts, or NULL */
  uint64_t place;                    /* a hash of that finding's kind and its top frames */
  char artifact[64];                 /* the name of the file with its input, or "" */
};

struct libfuzzer_output libfuzzer_output_read(const char *text);

#endif
