#include "findings/ignore_rules.h"

#include "util/util.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct rule {
  enum { RULE_NONE, RULE_BAD, RULE_FUNCTION, RULE_SOURCE } kind;
  const char *glob;
  long line; /* -1 for any */
};

static char *trimmed(char *text) {
  while (isspace((unsigned char)*text)) text++;
  for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]);) text[--end] = 0;
  return text;
}

/* Cuts off a final :NUMBER, and returns that; -1 if there is none. */
static long cut_number(char *text) {
  char *colon = strrchr(text, ':'), *end = NULL;
  long number = colon ? strtol(colon + 1, &end, 10) : -1;
  if (number < 0 || end == colon + 1 || *trimmed(end)) return -1;
  *colon = 0;
  return number;
}

/* A # in a demangled name, as in {lambda()#1}, starts no comment. */
static void cut_comment(char *line) {
  for (int braces = 0; *line && (*line != '#' || braces > 0); line++)
    braces += (*line == '{') - (*line == '}');
  *line = 0;
}

static struct rule parse_source(char *place) {
  long last = cut_number(place), before = cut_number(place); /* A column may follow the line. */
  struct rule rule = {RULE_SOURCE, trimmed(place), before < 0 ? last : before};
  if (!*rule.glob || strchr(rule.glob, ':') || rule.line == 0) rule.kind = RULE_BAD;
  rule.glob = after(rule.glob, "./") ?: rule.glob;
  return rule;
}

/* Takes the next line off the text, which is cut up in place. */
static struct rule next_rule(char **text) {
  size_t length = strcspn(*text, "\r\n");
  bool has_two_ends = after(*text + length, "\r\n");
  char *line = strsep(text, "\r\n");
  if (has_two_ends) ++*text;
  for (char *space; (space = strstr(line, NO_BREAK_SPACE));) space[0] = space[1] = ' ';
  cut_comment(line);
  char *rest = line = trimmed(line);
  if (!*line) return (struct rule){.kind = RULE_NONE};
  char *kind = trimmed(strsep(&rest, ":"));
  if (!rest) return parse_source(kind);
  for (char *letter = kind; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  if (is_one_of(kind, "src|source")) return parse_source(rest);
  rest = trimmed(rest);
  return (struct rule){is_one_of(kind, "fun|function") && *rest ? RULE_FUNCTION : RULE_BAD, rest,
                       -1};
}

unsigned ignore_rules_bad_line(const char *text) {
  char *copy = format("%s", text);
  unsigned number = 0;
  bool bad = false;
  for (char *rest = copy; rest && !bad; number++) bad = next_rule(&rest).kind == RULE_BAD;
  free(copy);
  return bad ? number : 0;
}

/* A name such as operator[] is no glob for itself. */
static bool matches(const char *glob, const char *name) {
  return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool names_source(const struct rule *rule, const struct frame *frame) {
  if (!frame->file || (rule->line >= 0 && rule->line != frame->line)) return false;
  for (const char *part = frame->file; *part; part++)
    if ((part == frame->file || part[-1] == '/') && matches(rule->glob, part)) return true;
  return false;
}

/* Tries the name from after its result's type, and from after each of its scopes. */
static bool matches_a_tail(const char *glob, const char *name) {
  int depth = 0;
  for (const char *at = name; *at; at++) {
    bool starts = at == name || at[-1] == ' ' || (at[-1] == ':' && *at != ':');
    if (starts && !depth && matches(glob, at)) return true;
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
  }
  return false;
}

/* Cuts a name before the bracket that its last closing one pairs with. */
static void cut_last_pair(char *name, const char brackets[static 2]) {
  int depth = 0;
  for (size_t at = strlen(name); at-- > 0;) {
    depth += name[at] == brackets[1];
    if (name[at] != brackets[0] || !depth || --depth) continue;
    name[at] = 0;
    return;
  }
}

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The name counts whole, without its parameters, and without its template's arguments and ABI tag.
 * GCC calls a specialised copy of a function NAME.part.0, or in C++ NAME() [clone .part.0]. */
static bool names_function(const struct rule *rule, const struct frame *frame) {
  if (!frame->function) return false;
  char *demangled = after(rule->glob, "_Z") ? __cxa_demangle(rule->glob, NULL, NULL, NULL) : NULL;
  bool found = matches(rule->glob, frame->function);
  char *name = format("%s", frame->function), *clone = strstr(name, " [clone ");
  if (clone) *clone = 0;
  if (!strchr(name, '(')) *strchrnul(name, '.') = 0;
  found |= matches_a_tail(rule->glob, name) || (demangled && strcmp(demangled, name) == 0);
  cut_last_pair(name, "()");
  found |= matches_a_tail(rule->glob, name);
  if (ends_with(name, ">")) cut_last_pair(name, "<>");
  if (ends_with(name, "]") && !ends_with(name, "[]")) cut_last_pair(name, "[]");
  found |= matches_a_tail(rule->glob, name);
  free(name);
  free(demangled);
  return found;
}

bool ignore_rules_name(const char *text, const struct frame *frame) {
  char *copy = format("%s", text);
  bool found = false;
  for (char *rest = copy; rest && !found;) {
    struct rule rule = next_rule(&rest);
    found = rule.kind == RULE_SOURCE ? names_source(&rule, frame)
                                     : rule.kind == RULE_FUNCTION && names_function(&rule, frame);
  }
  free(copy);
  return found;
}
