#include "util/arguments.h"

#include "util/util.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_NESTING = 64 };

/* In response files, GCC 15 and later quote as a shell does. Older versions let a backslash escape
 * any character, even within single quotes. */
enum { SHELL_QUOTING = TARGET_GCC_MAJOR >= 15 };

void arguments_add(struct arguments *list, const char *argument) {
  if (list->count + 2 > list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    list->items = checked(reallocarray(list->items, list->capacity, sizeof *list->items));
  }
  list->items[list->count++] = argument;
  list->items[list->count] = NULL;
}

/* Takes out what editors on Windows add: a byte order mark, and a CR before each LF. */
static void normalize(char *text) {
  const char *in = after(text, "\xef\xbb\xbf");
  for (in = in ? in : text; *in; in++)
    if (in[0] != '\r' || in[1] != '\n') *text++ = *in;
  *text = 0;
}

static char *read_text(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) return NULL;
  char *text = NULL;
  size_t capacity = 0;
  if (getdelim(&text, &capacity, '\0', file) < 0) {
    free(text);
    text = ferror(file) ? NULL : checked(strdup(""));
  }
  fclose(file);
  if (text) normalize(text);
  return text;
}

/* Whether a backslash before `next` is special. */
static bool escapes(char next, char quote) {
  return !SHELL_QUOTING || !quote || (quote == '"' && strchr("$`\"\\\n", next));
}

/* Unquotes the next word in place, by libiberty's rules; NULL at the end of the text. */
static char *take_word(char **cursor) {
  char *in = *cursor;
  while (isspace((unsigned char)*in)) in++;
  if (!*in) return NULL;
  char *word = in, *out = in;
  for (char quote = 0; *in && (quote || !isspace((unsigned char)*in)); in++) {
    if (*in == '\\' && escapes(in[1], quote)) {
      if (!in[1]) continue;
      if (*++in != '\n' || !SHELL_QUOTING) *out++ = *in;
    } else if (*in == quote) {
      quote = 0;
    } else if (!quote && (*in == '"' || *in == '\'')) {
      quote = *in;
    } else {
      *out++ = *in;
    }
  }
  *cursor = *in ? in + 1 : in;
  *out = 0;
  return word;
}

static void expand(struct arguments *list, const char *argument, int depth) {
  char *text = argument[0] == '@' ? read_text(argument + 1) : NULL;
  if (!text) {
    arguments_add(list, argument);
    return;
  }
  if (depth == MAX_NESTING)
    fail(STATUS_FAILED, "response files nest too deeply; does %s include itself?", argument + 1);
  list->response_files++;
  for (const char *word; (word = take_word(&text));) expand(list, word, depth + 1);
}

void arguments_expand(struct arguments *list, const char *argument) { expand(list, argument, 0); }

const char *arguments_as_response_file(const struct arguments *list) {
  int memory = memfd_create("rettoken-arguments", MFD_CLOEXEC);
  /* The copy survives exec, and is no standard stream even if one of those is closed. */
  int kept = memory < 0 ? -1 : fcntl(memory, F_DUPFD, STDERR_FILENO + 1);
  FILE *file = kept < 0 ? NULL : fdopen(memory, "w");
  if (!file) fail(STATUS_FAILED, "cannot create a response file: %s", strerror(errno));
  for (size_t i = 0; i < list->count; i++) {
    fputc('"', file);
    for (const char *at = list->items[i]; *at; at++) {
      if (*at == '"' || *at == '\\') fputc('\\', file);
      fputc(*at, file);
      if (*at == '\r') fputs("\"\"", file); /* so that it is not taken for part of a line end */
    }
    fputs("\"\n", file);
  }
  if (ferror(file) || fclose(file))
    fail(STATUS_FAILED, "cannot write a response file: %s", strerror(errno));
  return format("@/proc/self/fd/%d", kept);
}
