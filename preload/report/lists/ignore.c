#include "report/lists/ignore.h"

#include "common/text.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_NAME = 4096, LONGEST_NUMBER = 9 };

struct rule {
  enum { RULE_NONE, RULE_BAD, RULE_FUNCTION, RULE_SOURCE } kind;
  struct span glob;
  int line; /* 0 for any */
};

static bool is_word(struct span span, const char *lower_case) {
  if (span_length(span) != strlen(lower_case)) return false;
  for (const char *at = span.start; at < span.end; at++)
    if ((*at | ('a' - 'A')) != *lower_case++) return false;
  return true;
}

/* Takes ":NUMBER" off the end. Returns -1 if it is not there. */
static int take_number(struct span *span) {
  const char *digits = span->end;
  while (digits > span->start && digits[-1] >= '0' && digits[-1] <= '9') digits--;
  struct span before = span_trimmed(span->start, digits);
  if (digits == span->end || span->end - digits > LONGEST_NUMBER || !span_length(before) ||
      before.end[-1] != ':')
    return -1;
  int number = 0;
  for (; digits < span->end; digits++) number = number * 10 + (*digits - '0');
  *span = span_trimmed(before.start, before.end - 1);
  return number;
}

/* A # in a demangled name, as in {lambda()#1}, starts no comment. */
static struct span without_comment(struct span line) {
  int braces = 0;
  const char *at = line.start;
  for (; at < line.end && (*at != '#' || braces > 0); at++) braces += (*at == '{') - (*at == '}');
  return span_trimmed(line.start, at);
}

static struct rule parse_rule(struct span line) {
  line = without_comment(line);
  if (!span_length(line)) return (struct rule){.kind = RULE_NONE};
  const char *colon = span_find(line, ':');
  struct span kind = span_trimmed(line.start, colon);
  struct rule rule = {RULE_BAD, colon < line.end ? span_trimmed(colon + 1, line.end) : line, 0};
  if (colon == line.end || is_word(kind, "src") || is_word(kind, "source")) {
    /* A place that was copied from a report may have a column too. */
    int last = take_number(&rule.glob), before = last < 0 ? -1 : take_number(&rule.glob);
    int number = before < 0 ? last : before;
    rule.line = number < 0 ? 0 : number;
    if (number && span_find(rule.glob, ':') == rule.glob.end) rule.kind = RULE_SOURCE;
    if (span_length(rule.glob) > 2 && memcmp(rule.glob.start, "./", 2) == 0) rule.glob.start += 2;
  } else if (is_word(kind, "fun") || is_word(kind, "function")) {
    rule.kind = RULE_FUNCTION;
  }
  if (!span_length(rule.glob) || span_length(rule.glob) >= LONGEST_NAME) rule.kind = RULE_BAD;
  return rule;
}

unsigned ignore_find_bad_line(struct span list, struct span *bad) {
  for (struct lines lines = {list, 0}; lines_next(&lines, bad);)
    if (parse_rule(*bad).kind == RULE_BAD) return lines.number;
  return 0;
}

static const char *terminated(struct span span, char buffer[static LONGEST_NAME]) {
  struct text text = text_on(buffer, LONGEST_NAME);
  text_add(&text, "%.*s", (int)span_length(span), span.start);
  return buffer;
}

/* A name such as operator[] is no glob for itself. */
static bool matches(struct span glob, const char *name) {
  char buffer[LONGEST_NAME];
  return span_is(glob, name) || fnmatch(terminated(glob, buffer), name, 0) == 0;
}

bool ignore_names_source(struct span list, const char *file, int line) {
  struct span text;
  for (struct lines lines = {list, 0}; lines_next(&lines, &text);) {
    struct rule rule = parse_rule(text);
    if (rule.kind != RULE_SOURCE || (rule.line && rule.line != line)) continue;
    for (const char *part = file; *part; part++)
      if ((part == file || part[-1] == '/') && matches(rule.glob, part)) return true;
  }
  return false;
}

static bool has_function(struct span list, struct span name) {
  char buffer[LONGEST_NAME];
  struct span text;
  terminated(name, buffer);
  for (struct lines lines = {list, 0}; lines_next(&lines, &text);) {
    struct rule rule = parse_rule(text);
    if (rule.kind == RULE_FUNCTION && matches(rule.glob, buffer)) return true;
  }
  return false;
}

/* Cuts a name before the bracket that its last `close` pairs with. */
static struct span before_last_pair(struct span name, char open, char close) {
  int depth = 0;
  for (const char *at = name.end; at-- > name.start;) {
    depth += *at == close;
    if (*at == open && depth && --depth == 0) return (struct span){name.start, at};
  }
  return name;
}

/* Tries the name from after its result's type, and from after each of its scopes. */
static bool has_any_tail(struct span list, struct span name) {
  int depth = 0;
  for (const char *at = name.start; at < name.end; at++) {
    bool starts = at == name.start || at[-1] == ' ' || (at[-1] == ':' && *at != ':');
    if (starts && !depth && has_function(list, (struct span){at, name.end})) return true;
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
  }
  return false;
}

/* From libsupc++. Unlike __cxa_demangle it does not allocate. */
int __gcclibcxx_demangle_callback(const char *name, void (*take)(const char *, size_t, void *),
                                  void *data);

static void add_piece(const char *piece, size_t length, void *text) {
  text_add(text, "%.*s", (int)length, piece);
}

const char *ignore_demangle(const char *name, char *buffer, size_t size) {
  struct text text = text_on(buffer, size);
  bool mangled = name[0] == '_' && name[1] == 'Z';
  return mangled && __gcclibcxx_demangle_callback(name, add_piece, &text) == 0 ? buffer : name;
}

bool ignore_names_function(struct span list, const char *name) {
  char symbol[LONGEST_NAME], buffer[LONGEST_NAME];
  /* GCC names a specialised copy of a function NAME.constprop.0 or the like; it counts as NAME. */
  struct span whole = {name, name + strlen(name)}, plain = {name, span_find(whole, '.')};
  if (has_function(list, whole) || has_function(list, plain)) return true;
  const char *readable = ignore_demangle(terminated(plain, symbol), buffer, sizeof buffer);
  whole = (struct span){readable, readable + strlen(readable)};
  plain = before_last_pair(whole, '(', ')');
  if (has_any_tail(list, whole) || has_any_tail(list, plain)) return true;
  /* As in f[abi:cxx11]<int>. */
  if (span_length(plain) && plain.end[-1] == '>') plain = before_last_pair(plain, '<', '>');
  if (span_length(plain) > 2 && plain.end[-1] == ']' && plain.end[-2] != '[')
    plain = before_last_pair(plain, '[', ']');
  return has_any_tail(list, plain);
}
