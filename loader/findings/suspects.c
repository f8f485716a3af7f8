#include "findings/suspects.h"

#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { HEX_DIGITS = 8 };

/* What follows "SITE-CONTEXT", or NULL. */
static const char *after_key(const char *text, uint32_t *site) {
  static const char hex[] = "0123456789abcdefABCDEF";
  if (strspn(text, hex) != HEX_DIGITS || text[HEX_DIGITS] != '-') return NULL;
  *site = strtoul(text, NULL, 16);
  text += HEX_DIGITS + 1;
  return strspn(text, hex) == HEX_DIGITS ? text + HEX_DIGITS : NULL;
}

bool suspect_name_parse(const char *path, struct suspect_name *name) {
  const char *rest = after_key(basename(path), &name->site);
  if (!rest || *rest++ != '-') return false;
  size_t digits = strspn(rest, "0123456789");
  name->try = strtoul(rest, NULL, 10);
  name->strong = is_one_of(rest + digits, ".strong");
  return digits && is_one_of(rest + digits, ".strong|.weak");
}

bool suspect_log_next(char **log, struct suspect_log_entry *entry) {
  for (const char *line; (line = strsep(log, "\n"));) {
    const char *rest = after_key(line, &entry->site);
    if (rest && (entry->place = after(rest, " "))) return true;
  }
  return false;
}
