#include "findings/report.h"

#include "util/util.h"

#include <stdlib.h>
#include <string.h>

#define UBSAN_MARK ": runtime error: "
#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static char *take_line(struct report_reader *reader) {
  char *line = strsep(&reader->rest, "\n");
  size_t length = line ? strlen(line) : 0;
  while (length && (line[length - 1] == '\r' || line[length - 1] == ' ')) line[--length] = 0;
  return line;
}

static char *last_of(char *text, const char *part) {
  char *last = NULL;
  for (char *at = text; (at = strstr(at, part)); at++) last = at;
  return last;
}

/* Cuts off a final :NUMBER, and returns that; 0 if there is none. */
static unsigned cut_number(char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)]) return 0;
  *colon = 0;
  return strtoul(colon + 1, NULL, 10);
}

/* Cuts off a final " (MODULE+0xOFFSET)" or " (<unknown module>)". */
static bool cut_module(char *text, struct frame *frame) {
  char *start = strstr(text, " (<unknown module>)");
  if (!start) {
    char *plus = last_of(text, "+0x"), *end = NULL;
    uint64_t offset = plus ? strtoull(plus + 1, &end, 16) : 0;
    if (!plus || strcmp(end, ")") != 0) return false;
    *plus = 0;
    if (!(start = strstr(text, " (/")) && !(start = last_of(text, " ("))) return false;
    frame->module = start + 2;
    frame->offset = offset;
  }
  *start = 0;
  return true;
}

static bool starts_qualifier(const char *space) {
  return after(space, " const ") || after(space, " volatile ") || after(space, " &") ||
         after(space, " [clone ") || after(space, " .");
}

/* The space in "FUNCTION FILE". Both can hold spaces, but a function's all come before its last
 * bracket or a qualifier. */
static char *space_before_file(char *text) {
  char *space = strstr(text, " /");
  if (space || (space = strstr(text, " ./")) || (space = strstr(text, " ../"))) return space;
  char *division = strstr(text, "operator/");
  char *end = strchrnul(division ? division + strlen("operator/") : text, '/');
  while (end > text && !strchr(")>", end[-1])) end--;
  for (space = strchr(end, ' '); space && end > text && starts_qualifier(space);)
    space = strchr(space + 1, ' ');
  return space ?: strchr(text, ' ');
}

/* "#N 0xPC", maybe " in FUNCTION", and then " FILE:LINE:COLUMN" or " (MODULE+0xOFFSET)". */
bool report_parse_frame(char *line, struct frame *frame) {
  line += strspn(line, " ");
  if (*line++ != '#' || !strspn(line, DIGITS)) return false;
  line += strspn(line, DIGITS);
  if (!after(line, " 0x")) return false;
  *frame = (struct frame){.pc = strtoull(line, &line, 16)};
  char *build = strstr(line, " (BuildId: ");
  if (build) *build = 0;
  bool in_module = cut_module(line, frame);
  char *name = after(line, " in ") ? line + strlen(" in ") : NULL;
  frame->function = name;
  char *space = in_module ? NULL : name ? space_before_file(name) : strchr(line, ' ');
  if (!space) return true;
  *space = 0;
  frame->file = space + 1;
  unsigned last = cut_number(space + 1), first = cut_number(space + 1);
  frame->line = first ? first : last;
  return true;
}

static void set_name(char name[static KIND_SIZE], const char *text) {
  int length = (int)strspn(text, WORD_CHARACTERS "-");
  if (length) snprintf(name, KIND_SIZE, "%.*s", length, text);
}

static void set_kind(struct finding *finding, const char *text) { set_name(finding->kind, text); }

/* libFuzzer names its errors in several words. */
static const char *kind_of_libfuzzer(const char *text) {
  if (after(text, "fuzz target exited")) return "fuzz-target-exited";
  if (after(text, "fuzz target overwrites")) return "overwrites-const-input";
  return after(text, "deadly signal") ? "deadly-signal" : text;
}

/* What follows "PREFIX...Sanitizer: " in the line, or NULL. */
static const char *after_tool(const char *line, const char *prefix) {
  const char *tool = strstr(line, prefix);
  if (!tool) return NULL;
  tool += strlen(prefix);
  const char *end = tool + strspn(tool, WORD_CHARACTERS), *suffix = strstr(tool, "Sanitizer: ");
  return suffix && suffix + strlen("Sanitizer") == end ? end + strlen(": ") : NULL;
}

static void parse_access(const char *line, struct finding *finding) {
  static const char *const accesses[] = {"READ", "WRITE"};
  const char *cause = strstr(line, "The signal is caused by a ");
  for (size_t i = 0; i < LENGTH_OF(accesses); i++) {
    const char *rest = after(line, accesses[i]), *size = rest ? after(rest, " of size ") : NULL;
    if (size) finding->access_size = strtoul(size, NULL, 10);
    if (size || (cause && strstr(cause, accesses[i]))) finding->access = accesses[i];
  }
}

/* Reads to the end of the next stack. Returns the line that ended it, or a summary line that came
 * first, or NULL at the end of the text. */
static const char *read_stack(struct report_reader *reader, struct finding *finding) {
  for (char *line; (line = take_line(reader));) {
    struct frame frame;
    if (report_parse_frame(line, &frame)) {
      if (finding->depth < MAX_FRAMES) finding->frames[finding->depth++] = frame;
    } else if (finding->depth || strstr(line, "<empty stack>") || after(line, "SUMMARY: ") ||
               (reader->in_leaks && !*line)) {
      return line;
    } else {
      parse_access(line, finding);
    }
  }
  return NULL;
}

/* Reads the stack, and then the summary's word into `name`. That names the kind better than the
 * header, which may say "attempting free on". */
static void read_error(struct report_reader *reader, struct finding *finding, char *name) {
  for (const char *line = read_stack(reader, finding); line; line = take_line(reader)) {
    const char *kind = after(line, "SUMMARY: ") ? after_tool(line, "SUMMARY: ") : NULL;
    if (!kind) continue;
    set_name(name, kind);
    break;
  }
}

static bool starts_leak(struct report_reader *reader, const char *line) {
  if (!reader->in_leaks) return false;
  if (after(line, "Direct leak of ")) return reader->saw_direct_leak = true;
  return after(line, "Indirect leak of ") && !reader->saw_direct_leak;
}

bool report_next(struct report_reader *reader, struct finding *finding) {
  *finding = (struct finding){.kind = "unknown-crash"};
  for (const char *line, *rest; (line = take_line(reader));) {
    if (starts_leak(reader, line)) {
      set_kind(finding, LEAK_KIND);
      read_stack(reader, finding);
      return true;
    }
    if ((rest = after(line, BARE_SIGNAL_LINE))) {
      set_kind(finding, rest);
    } else if (after(line, BARE_HANG_LINE)) {
      set_kind(finding, TIMEOUT_KIND);
    } else if (strstr(line, "Sanitizer: hard rss limit exhausted")) {
      set_kind(finding, OUT_OF_MEMORY_KIND);
    } else if ((rest = strstr(line, LIBFUZZER_ERROR_MARK))) {
      set_kind(finding, kind_of_libfuzzer(rest + strlen(LIBFUZZER_ERROR_MARK)));
      read_stack(reader, finding);
    } else if ((rest = after_tool(line, "==ERROR: ")) ||
               (strstr(line, "==WARNING: MemorySanitizer") && (rest = after_tool(line, ": ")))) {
      if ((reader->in_leaks = after(rest, "detected memory leaks") != NULL)) continue;
      set_kind(finding, rest);
      read_error(reader, finding, finding->kind);
    } else if ((rest = strstr(line, UBSAN_MARK))) {
      set_kind(finding, UBSAN_KIND);
      finding->message = rest + strlen(UBSAN_MARK);
      read_error(reader, finding, finding->check);
    } else {
      continue;
    }
    reader->rest = NULL;
    return true;
  }
  return false;
}

bool report_has_finding(const char *text) {
  char *copy = checked(strdup(text));
  struct finding finding;
  bool found = report_next(&(struct report_reader){.rest = copy}, &finding);
  free(copy);
  return found;
}

bool report_came_after_ignored(const char *text) {
  for (const char *at = text; (at = strstr(at, "came after")); at++)
    if (memmem(at, strcspn(at, "\n"), "ignored", strlen("ignored"))) return true;
  return false;
}
