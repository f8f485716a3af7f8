/* The `leak:PATTERN` lines that keep known leaks out of reports. A bad line ends the process. */
#ifndef RETTOKEN_LEAKS_SUPPRESSIONS_H
#define RETTOKEN_LEAKS_SUPPRESSIONS_H

#include "base/sys.h"

void suppressions_add_file(const char *path);
/* The text must last. `source` names it in messages. */
void suppressions_add(const char *text, size_t size, const char *source);

/* Whether a pattern matches a function, file or module in the stack trace. It symbolizes. */
bool suppressions_match(uint32_t stack_id);
/* Whether suppressions_match has said so before. */
bool suppressions_have_matched(uint32_t stack_id);

#endif
