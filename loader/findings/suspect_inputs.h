/* The inputs that raised suspects, and how far each has been confirmed. Files with the same content
 * count as one input, since the runtime saves an input once for each of its suspects. */
#ifndef RETTOKEN_LOADER_FINDINGS_SUSPECT_INPUTS_H
#define RETTOKEN_LOADER_FINDINGS_SUSPECT_INPUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum suspect_state { SUSPECT_OPEN, SUSPECT_CONFIRMED, SUSPECT_HARMLESS, SUSPECT_UNCONFIRMED };

struct suspect_input {
  uint64_t content; /* a hash */
  char *input;
  size_t size;
  unsigned long try; /* the lowest among its names */
  bool strong;       /* under any of them */
  bool unnamed;      /* it was given under a name that is no suspect's, too */
  uint32_t *sites;   /* the first is the one that is reported */
  size_t site_count;
  size_t round; /* how many open inputs of that site come before it */

  enum suspect_state state;
  int native_status;
  char *place;        /* of the first site, or NULL */
  const char *reason; /* for SUSPECT_UNCONFIRMED */
};

/* Starts zeroed. */
struct suspect_inputs {
  struct suspect_input **items;
  size_t count;
  void *by_content;
};

/* Takes a saved suspect, or any other input that logged one. */
struct suspect_input *suspect_inputs_add(struct suspect_inputs *suspect_inputs, const char *input);

bool suspect_input_has_site(const struct suspect_input *item, uint32_t site);
void suspect_input_add_site(struct suspect_input *item, uint32_t site);

/* Orders the inputs for Memcheck, so that a triage that is cut short has seen the most sites. First
 * tries come before retries, and among them every site gets one input before any gets a second. */
void suspect_inputs_sort(struct suspect_inputs *suspect_inputs);

size_t suspect_inputs_count(const struct suspect_inputs *suspect_inputs, enum suspect_state state);

/* The unconfirmed inputs that share a site and a reason. They are listed as one. */
struct unconfirmed_group {
  const struct suspect_input *first;
  size_t count;
};

struct unconfirmed_groups {
  struct unconfirmed_group *items;
  size_t count;
};

struct unconfirmed_groups suspect_inputs_unconfirmed(const struct suspect_inputs *suspect_inputs);

#endif
