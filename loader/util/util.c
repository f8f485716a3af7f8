#include "util/util.h"

#include "util/escape.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int failure_status = STATUS_FAILED;

static void print_line(FILE *out, const char *pattern, va_list arguments) {
  char *text;
  if (vasprintf(&text, pattern, arguments) < 0) text = NULL;
  print_escaped(out, text ? text : pattern, "");
  fputc('\n', out);
  free(text);
}

void say(FILE *out, const char *message, ...) {
  va_list arguments;
  va_start(arguments, message);
  print_line(out, message, arguments);
  va_end(arguments);
}

void note(const char *message, ...) {
  va_list arguments;
  va_start(arguments, message);
  fprintf(stderr, "%s: ", program_invocation_short_name);
  print_line(stderr, message, arguments);
  va_end(arguments);
}

void fail(int status, const char *message, ...) {
  va_list arguments;
  va_start(arguments, message);
  fprintf(stderr, "%s: error: ", program_invocation_short_name);
  print_line(stderr, message, arguments);
  va_end(arguments);
  exit(status == STATUS_FAILED ? failure_status : status);
}

void *checked(void *allocation) {
  if (!allocation) fail(STATUS_FAILED, "out of memory");
  return allocation;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *result;
  int length = vasprintf(&result, pattern, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : result);
}

void set_variable(const char *name, const char *value) {
  if (setenv(name, value, true)) fail(STATUS_FAILED, "cannot set %s: %s", name, strerror(errno));
}

const char *after(const char *string, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

const char *plural(size_t count) { return count == 1 ? "" : "s"; }

const char *own_path(void) {
  const char *path = realpath("/proc/self/exe", NULL);
  if (!path) fail(STATUS_FAILED, "cannot read /proc/self/exe: %s", strerror(errno));
  return path;
}

bool is_one_of(const char *word, const char *words) {
  for (size_t length;; words += length + 1) {
    length = strcspn(words, "|");
    if (strlen(word) == length && strncmp(word, words, length) == 0) return true;
    if (!words[length]) return false;
  }
}

const char *library_folder(void) {
  char *self = realpath("/proc/self/exe", NULL);
  const char *bin = self ? dirname(self) : ".";
  const char *candidates[] = {format("%s/%s", bin, LIBDIR_FROM_BINDIR), format("%s/../lib", bin),
                              LIBDIR};
  for (size_t i = self ? 0 : 2; i < sizeof candidates / sizeof *candidates; i++)
    if (access(format("%s/libminshadow.so", candidates[i]), R_OK) == 0)
      return checked(realpath(candidates[i], NULL));
  fail(STATUS_FAILED, "libminshadow.so is in neither %s nor %s; build or install rettoken again",
       candidates[0], LIBDIR);
}
