/* Applies the `leak:PATTERN` suppressions to the stacks of leaks. */
#ifndef RETTOKEN_LEAKS_SUPPRESSIONS_H
#define RETTOKEN_LEAKS_SUPPRESSIONS_H

#include "report/lists/suppressions.h"

/* Whether a pattern matches a function, file or module in the stack trace. It symbolizes. */
bool suppressions_match(uint32_t stack_id);
/* Whether suppressions_match has said so before. */
bool suppressions_have_matched(uint32_t stack_id);

#endif
