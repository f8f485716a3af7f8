/* The choices that a campaign keeps when it is resumed, and that triage reads. They are lines of
 * KEY=VALUE in a file of the output folder. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_CHOICES_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_CHOICES_H

#include "util/arguments.h"

#include <stdbool.h>

struct campaign_choices {
  unsigned long memory_limit_mb; /* 0 for none */
  bool has_memory_limit;         /* the user chose it; otherwise each session works it out anew */
  bool leaks;
  unsigned long timeout_ms;     /* 0 unless the user gave one */
  const char *ignore, *wrapper; /* absolute paths, or NULL */
  struct arguments run_options;
};

/* All zero for a folder that has none. */
struct campaign_choices choices_read(const char *output);

void choices_write(const char *output, const struct campaign_choices *choices);

#endif
