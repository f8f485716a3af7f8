#include "leaks/suppressions.h"

#include "heap/stack_depot.h"
#include "report/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { LARGEST_FILE = 4 << 20, MOST_PATTERNS = 1 << 16 };

struct span {
  const char *start, *end;
};

enum decision { UNKNOWN, SHOWN, SUPPRESSED };

static struct {
  uint8_t decisions[1 << STACK_ID_BITS];
  struct span patterns[MOST_PATTERNS];
  size_t count;
} * known; /* NULL without a pattern */

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static struct span trimmed(const char *start, const char *end) {
  while (start < end && is_blank(*start)) start++;
  while (start < end && is_blank(end[-1])) end--;
  return (struct span){start, end};
}

static bool is_word(struct span span, const char *word) {
  size_t length = strlen(word);
  return (size_t)(span.end - span.start) == length && memcmp(span.start, word, length) == 0;
}

/* ASAN_OPTIONS may name a file that was written for AddressSanitizer. */
static bool is_foreign(struct span kind) {
  return is_word(kind, "interceptor_name") || is_word(kind, "interceptor_via_fun") ||
         is_word(kind, "interceptor_via_lib") || is_word(kind, "odr_violation");
}

static void add_line(struct span line, const char *source, unsigned number) {
  if (line.start == line.end || *line.start == '#') return;
  const char *colon = line.start;
  while (colon < line.end && *colon != ':') colon++;
  struct span kind = trimmed(line.start, colon);
  struct span pattern = trimmed(colon + (colon < line.end), line.end);
  if (is_foreign(kind)) return;
  if (!is_word(kind, "leak") || pattern.start == pattern.end)
    sys_fatal("%s:%u: '%.*s' is not a suppression; write leak:PATTERN", source, number,
              (int)lesser(line.end - line.start, 80), line.start);
  if (!known) known = sys_map(sizeof *known, false);
  if (!known || known->count == MOST_PATTERNS)
    sys_fatal("%s:%u: there is no room for so many suppressions", source, number);
  known->patterns[known->count++] = pattern;
}

void suppressions_add(const char *text, size_t size, const char *source) {
  const char *end = text + size;
  if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
  for (unsigned number = 1; text < end; number++) {
    const char *line = text;
    for (; text < end && *text != '\n' && *text != '\r'; text++)
      if (!*text) sys_fatal("%s is not UTF-8 text; save it as that", source);
    add_line(trimmed(line, text), source, number);
    text += end - text >= 2 && text[0] == '\r' && text[1] == '\n' ? 2 : text < end;
  }
}

void suppressions_add_file(const char *path) {
  char *text = sys_map(LARGEST_FILE, false);
  long fd = text ? SYS(open, path, O_RDONLY | O_CLOEXEC) : -ENOMEM, got = fd;
  size_t size = 0;
  while (fd >= 0 && (got = SYS(read, fd, text + size, LARGEST_FILE - size)) > 0) size += got;
  if (got < 0 || size == LARGEST_FILE || !text)
    sys_fatal("cannot read the suppressions in %s: %s", path,
              strerrordesc_np(got < 0 ? (int)-got : EFBIG));
  SYS(close, fd);
  suppressions_add(text, size, path);
}

/* A pattern matches any part of a name, unless ^ or $ ties it to an end. A star is any text. */
static bool matches(struct span pattern, const char *name) {
  bool from_start = *pattern.start == '^', to_end = pattern.end[-1] == '$';
  const char *at = pattern.start + from_start, *end = pattern.end - to_end;
  const char *after_star = from_start ? NULL : at, *retry = name;
  for (;;) {
    if (at < end && *at == '*') {
      after_star = ++at;
      retry = name;
    } else if (at == end && (!to_end || !*name)) {
      return true;
    } else if (at < end && *at == *name) {
      at++, name++;
    } else if (after_star && *retry) {
      at = after_star;
      name = ++retry;
    } else {
      return false;
    }
  }
}

static bool any_matches(const char *name) {
  for (size_t i = 0; i < known->count; i++)
    if (matches(known->patterns[i], name)) return true;
  return false;
}

bool suppressions_match(uint32_t stack_id) {
  if (!known) return false;
  if (known->decisions[stack_id] == UNKNOWN) {
    uintptr_t pcs[STACK_TRACE_MOST_PCS];
    size_t count = stack_depot_pcs(stack_id, pcs);
    known->decisions[stack_id] = symbols_any_name(pcs, count, any_matches) ? SUPPRESSED : SHOWN;
  }
  return suppressions_have_matched(stack_id);
}

bool suppressions_have_matched(uint32_t stack_id) {
  return known && known->decisions[stack_id] == SUPPRESSED;
}
