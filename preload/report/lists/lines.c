#include "report/lists/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { LARGEST_FILE = 4 << 20 };

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/* Web pages and word processors put these in. */
static bool is_no_break_space(const char *at) { return at[0] == '\xc2' && at[1] == '\xa0'; }

struct span span_trimmed(const char *start, const char *end) {
  while (start < end && (is_blank(*start) || (end - start >= 2 && is_no_break_space(start))))
    start += is_blank(*start) ? 1 : 2;
  while (start < end && (is_blank(end[-1]) || (end - start >= 2 && is_no_break_space(end - 2))))
    end -= is_blank(end[-1]) ? 1 : 2;
  return (struct span){start, end};
}

bool span_is(struct span span, const char *word) {
  return span_length(span) == strlen(word) && memcmp(span.start, word, strlen(word)) == 0;
}

const char *span_find(struct span span, char wanted) {
  while (span.start < span.end && *span.start != wanted) span.start++;
  return span.start;
}

const char *lines_read_file(const char *path, struct span *text) {
  char *buffer = sys_map(LARGEST_FILE, false);
  if (!buffer) return strerrordesc_np(ENOMEM);
  long fd = SYS(open, path, O_RDONLY | O_CLOEXEC), got = fd;
  size_t size = 0;
  while (fd >= 0 && (got = SYS(read, fd, buffer + size, LARGEST_FILE - size)) > 0) size += got;
  SYS(close, fd);
  if (got < 0 || size == LARGEST_FILE) return strerrordesc_np(got < 0 ? (int)-got : EFBIG);
  /* Each reset would search the rest for pages that were written. */
  size_t used = align_up(size, PAGE_BYTES);
  SYS(munmap, buffer + used, LARGEST_FILE - used);
  *text = (struct span){buffer, buffer + size};
  return span_find(*text, 0) < text->end ? "it is not UTF-8 text; save it as that" : NULL;
}

bool lines_next(struct lines *lines, struct span *line) {
  const char *at = lines->rest.start, *end = lines->rest.end;
  if (!lines->number && end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0) at += 3;
  *line = (struct span){at, at};
  while (at < end && !span_length(*line)) {
    const char *start = at;
    while (at < end && *at != '\n' && *at != '\r') at++;
    *line = span_trimmed(start, at);
    at += end - at >= 2 && at[0] == '\r' && at[1] == '\n' ? 2 : at < end;
    lines->number++;
  }
  lines->rest.start = at;
  return span_length(*line);
}
