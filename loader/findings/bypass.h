/* One error ends a run, and so hides the next. A *bypass* says what a replay goes past, to show
 * what lies behind. */
#ifndef RETTOKEN_LOADER_FINDINGS_BYPASS_H
#define RETTOKEN_LOADER_FINDINGS_BYPASS_H

#include "findings/report.h"

/* When it is all zeros, the environment decides. */
struct bypass {
  const char *ignore;  /* the file of known bugs' places, or NULL */
  bool large_requests; /* those that reach malloc_limit_mb */
};

/* For RETTOKEN_OPTIONS. */
#define PAST_LARGE_REQUESTS "malloc_limit_mb=0"

/* Whether a run ended at a request that reached malloc_limit_mb. The report may be NULL. */
bool bypass_is_large_request(const char *report);

/* Whether a finding after such a request is only that bug once more: the program uses up the time
 * or the memory, or gives up since it got none. */
bool bypass_repeats_large_request(const struct finding *finding);

#endif
