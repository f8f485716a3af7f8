#include "report/lists/suppressions.h"

#include "report/lists/lines.h"

#include <string.h>

enum { MOST_PATTERNS = 1 << 16 };

static const char *const type_names[] = {[SUPPRESS_LEAK] = "leak",
                                         [SUPPRESS_INTERCEPTOR] = "interceptor_name",
                                         [SUPPRESS_VIA_FUNCTION] = "interceptor_via_fun",
                                         [SUPPRESS_VIA_LIBRARY] = "interceptor_via_lib"};

static struct pattern {
  enum suppression type;
  struct span text;
} * patterns;
static size_t pattern_count;
static unsigned types_present;

/* False if the line is not valid. A file for AddressSanitizer may name a check that is not here. */
static bool add_line(struct span line) {
  const char *colon = span_find(line, ':');
  struct span name = span_trimmed(line.start, colon);
  struct span text = span_trimmed(colon + (colon < line.end), line.end);
  if (*line.start == '#' || span_is(name, "odr_violation")) return true;
  size_t type = 0;
  while (type < COUNT_OF(type_names) && !span_is(name, type_names[type])) type++;
  if (type == COUNT_OF(type_names) || !span_length(text)) return false;
  if (!patterns) patterns = sys_map(MOST_PATTERNS * sizeof *patterns, false);
  if (!patterns || pattern_count == MOST_PATTERNS)
    sys_fatal("there is no room for so many suppressions");
  patterns[pattern_count++] = (struct pattern){type, text};
  types_present |= 1U << type;
  return true;
}

typedef void complaint(const char *format, ...) __attribute__((format(printf, 1, 2)));

static void add_text(struct span text, const char *source, complaint *complain) {
  struct span line;
  for (struct lines lines = {text, 0}; lines_next(&lines, &line);)
    if (!add_line(line))
      complain("%s:%u: '%.*s' is not a suppression; write leak:PATTERN, or interceptor_name, "
               "interceptor_via_fun or interceptor_via_lib in the place of leak",
               source, lines.number, (int)lesser(span_length(line), 80), line.start);
}

static void add_file(const char *path, complaint *complain) {
  struct span text;
  const char *problem = lines_read_file(path, &text);
  if (problem)
    complain("cannot read the suppressions in %s: %s", path, problem);
  else
    add_text(text, path, complain);
}

void suppressions_add(const char *text, size_t size, const char *source) {
  add_text((struct span){text, text + size}, source, sys_fatal);
}

void suppressions_add_file(const char *path) { add_file(path, sys_fatal); }
void suppressions_try_file(const char *path) { add_file(path, message_warn); }

bool suppressions_exist(enum suppression type) { return types_present & 1U << type; }

bool suppressions_cover_interceptors(void) { return types_present & ~(1U << SUPPRESS_LEAK); }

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

bool suppressions_name(enum suppression type, const char *name) {
  for (size_t i = 0; i < pattern_count; i++)
    if (patterns[i].type == type && matches(patterns[i].text, name)) return true;
  return false;
}
