/* The lines of an ignore file, read as the runtime reads them. The runtime uses them to go on after
 * an error, and triage to tell which bugs do not count. */
#ifndef RETTOKEN_LOADER_FINDINGS_IGNORE_RULES_H
#define RETTOKEN_LOADER_FINDINGS_IGNORE_RULES_H

#include "findings/report.h"

/* The number of the first line that names no place, or 0. */
unsigned ignore_rules_bad_line(const char *text);

/* Whether a line names the function or the source of a symbolized frame. */
bool ignore_rules_name(const char *text, const struct frame *frame);

#endif
