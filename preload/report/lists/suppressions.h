/* Suppressions, in the sanitizers' format: a line is TYPE:PATTERN. */
#ifndef RETTOKEN_REPORT_LISTS_SUPPRESSIONS_H
#define RETTOKEN_REPORT_LISTS_SUPPRESSIONS_H

#include "base/sys.h"

enum suppression {
  SUPPRESS_LEAK,
  SUPPRESS_INTERCEPTOR,
  SUPPRESS_VIA_FUNCTION,
  SUPPRESS_VIA_LIBRARY,
};

/* A bad line or file ends the process. The text must last; `source` names it in messages. */
void suppressions_add(const char *text, size_t size, const char *source);
void suppressions_add_file(const char *path);
/* The same with only a warning. */
void suppressions_try_file(const char *path);

bool suppressions_exist(enum suppression type);
bool suppressions_cover_interceptors(void);
/* Whether a pattern of this type matches the name. */
bool suppressions_name(enum suppression type, const char *name);

#endif
