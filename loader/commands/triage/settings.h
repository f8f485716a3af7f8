/* What `rettoken fuzz` has recorded of a campaign's options. Replays keep to them. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_SETTINGS_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_SETTINGS_H

#include <limits.h>
#include <stdbool.h>

#define NO_MEMORY_LIMIT UINT_MAX
enum { HIGHEST_MEMORY_LIMIT = 1 << 20 }; /* in megabytes */

/* What was not recorded is 0 or NULL. */
struct campaign_settings {
  const char *folder; /* the campaign's; NULL if it has no record */
  const char *ignore;
  unsigned memory_limit_mb; /* or NO_MEMORY_LIMIT */
  unsigned timeout_ms;
  bool leaks;
};

struct campaign_settings campaign_settings_read(const char *campaign);

#endif
