/* What the user's lists say of each place in the code.
 *
 * To symbolize is slow, and changes much that a reset would have to undo. So a child process does
 * it, once for each place, and leaves the answer in memory that all runs share. The child finishes
 * even if the fuzzer kills the run for its delay. */
#ifndef RETTOKEN_REPORT_PLACES_H
#define RETTOKEN_REPORT_PLACES_H

#include "report/lists/lines.h"

struct known_place {
  uint64_t key;
  int resolver;    /* the id of the process that is working it out */
  bool resolved;   /* the fields below are valid */
  bool ignored;    /* the list of the option ignore names it */
  bool borrowed;   /* it lies in a system's header, so the caller is to blame */
  bool intercepts; /* it lies in a function of libc's that the runtime stands in for */
  bool suppresses; /* a suppression for interceptors names it */
  bool reported;   /* an error here has been reported; valid in any case */
  char name[238];  /* "FUNCTION FILE:LINE", as far as that is known */
};

/* Call before the first fork. The list may be empty. */
void places_init(struct span ignore_list);

/* The entry for a place, which may not be resolved yet. NULL if there is no room. */
struct known_place *places_find(uintptr_t pc);

/* Resolves the places that need it. One stays unresolved only after a warning. */
void places_resolve(const uintptr_t *pcs, size_t count);

#endif
