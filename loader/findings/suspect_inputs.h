/* A *case* is one content that raised suspects, under however many names. */
#ifndef RETTOKEN_LOADER_FINDINGS_SUSPECT_INPUTS_H
#define RETTOKEN_LOADER_FINDINGS_SUSPECT_INPUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum case_state { CASE_OPEN, CASE_CONFIRMED, CASE_HARMLESS, CASE_UNCONFIRMED };

struct suspect_case {
  uint64_t content; /* a hash */
  char *input;
  size_t size;
  unsigned long try; /* the lowest among its names */
  bool strong;       /* under any of them */
  bool unnamed;      /* it was given under a name that is no suspect's, too */
  uint32_t *sites;   /* the first stands for the case */
  size_t site_count;
  size_t turn; /* how many cases of that site come before it */

  enum case_state state;
  int native_status;
  char *place;        /* of the first site, or NULL */
  const char *reason; /* for CASE_UNCONFIRMED */
};

/* Starts zeroed. */
struct cases {
  struct suspect_case **items;
  size_t count;
  void *by_content;
};

/* Takes a saved suspect, or any other input that logged one. */
struct suspect_case *cases_add(struct cases *cases, const char *input);

bool case_has_site(const struct suspect_case *item, uint32_t site);
void case_add_site(struct suspect_case *item, uint32_t site);

/* First tries come before retries, and among them each site has a turn before any has another. So
 * a triage that is cut short has seen the most sites. */
void cases_sort(struct cases *cases);

size_t cases_count(const struct cases *cases, enum case_state state);

/* The unconfirmed cases that share a site and a reason. */
struct doubt {
  const struct suspect_case *first;
  size_t count;
};

struct doubts {
  struct doubt *items;
  size_t count;
};

struct doubts cases_doubts(const struct cases *cases);

#endif
