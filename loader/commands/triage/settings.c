#include "commands/triage/settings.h"

#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_RECORD = 1 << 20, LONGEST_TIMEOUT = 3600 * 1000 };

static unsigned number_up_to(const char *text, unsigned most) {
  unsigned long number = strtoul(text, NULL, 10);
  return number < most ? number : most;
}

struct campaign_settings campaign_settings_read(const char *campaign) {
  char *path = format("%s/.rettoken-settings", campaign), *text = file_head(path, LONGEST_RECORD);
  if (!text && errno == EACCES && folder_has(campaign, ".rettoken-settings"))
    note("%s is unreadable, so the campaign's limits and ignored bugs do not apply", path);
  struct campaign_settings settings = {.folder = text ? format("%s", campaign) : NULL};
  bool limit_is_default = false;
  for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));) {
    const char *value;
    if ((value = after(line, "memory_limit_mb=")))
      settings.memory_limit_mb = number_up_to(value, HIGHEST_MEMORY_LIMIT) ?: NO_MEMORY_LIMIT;
    else if ((value = after(line, "memory_limit_is_default=")))
      limit_is_default = number_up_to(value, 1);
    else if ((value = after(line, "timeout_ms=")))
      settings.timeout_ms = number_up_to(value, LONGEST_TIMEOUT);
    else if ((value = after(line, "leaks=")))
      settings.leaks = number_up_to(value, 1);
    else if ((value = after(line, "ignore=")) && *value)
      settings.ignore = format("%s", value);
  }
  /* The campaign could not limit its program, which does not mean that the user wants no limit. */
  if (limit_is_default && settings.memory_limit_mb == NO_MEMORY_LIMIT) settings.memory_limit_mb = 0;
  free(text);
  free(path);
  return settings;
}
