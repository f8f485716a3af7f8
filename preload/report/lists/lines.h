/* Text files as users save them, line by line. */
#ifndef RETTOKEN_REPORT_LISTS_LINES_H
#define RETTOKEN_REPORT_LISTS_LINES_H

#include "base/sys.h"

struct span {
  const char *start, *end;
};

static inline size_t span_length(struct span span) { return span.end - span.start; }
struct span span_trimmed(const char *start, const char *end);
bool span_is(struct span span, const char *word);
/* The first such character, or the span's end. */
const char *span_find(struct span span, char wanted);

/* Reads a file into memory that lasts. Returns NULL, or why it cannot. */
const char *lines_read_file(const char *path, struct span *text);

struct lines {
  struct span rest;
  unsigned number; /* of the last line that was taken */
};

/* Takes the next line that is not blank, trimmed. False at the end. */
bool lines_next(struct lines *lines, struct span *line);

#endif
