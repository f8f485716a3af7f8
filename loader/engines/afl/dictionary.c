#include "engines/afl/dictionary.h"

#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 128, ESCAPE_LENGTH = sizeof "\\xNN" - 1 };

static char *escaped(const unsigned char *bytes, size_t size) {
  char *word = checked(calloc(size * ESCAPE_LENGTH + 1, 1)), *end = word;
  for (size_t i = 0; i < size; i++)
    end += snprintf(end, ESCAPE_LENGTH + 1, isalnum(bytes[i]) ? "%c" : "\\x%02x", bytes[i]);
  return word;
}

/* Takes one byte off the text between the quotes. A backslash that starts no escape is a byte. */
static unsigned char take_byte(const char **cursor, const char *end) {
  const char *at = (*cursor)++;
  if (*at != '\\' || end - at < 2) return *at;
  if (at[1] == '\\' || at[1] == '"') return *(*cursor)++;
  if (end - at < ESCAPE_LENGTH || at[1] != 'x' || !isxdigit((unsigned char)at[2]) ||
      !isxdigit((unsigned char)at[3]))
    return *at;
  *cursor = at + ESCAPE_LENGTH;
  return strtoul((char[]){at[2], at[3], 0}, NULL, 16);
}

char *afl_dictionary_word(const char *line, unsigned long level) {
  line = after(line, "\xef\xbb\xbf") ?: line;
  while (isspace((unsigned char)*line)) line++;
  const char *at = strchr(line, '"'), *end = strrchr(line, '"');
  if (*line == '#' || at == end) return NULL;
  const char *mark = memchr(line, '@', at - line);
  if (mark && strtoul(mark + 1, NULL, 10) > level) return NULL;
  unsigned char bytes[LONGEST_WORD];
  size_t size = 0;
  for (at++; at < end && size < sizeof bytes;) bytes[size++] = take_byte(&at, end);
  return size && at == end ? escaped(bytes, size) : NULL;
}

static _Noreturn void cannot_read(const char *path) {
  fail(STATUS_USAGE, "cannot read the dictionary %s: %s", path, strerror(errno));
}

static void add_whole_file(const char *path, void *words) {
  if (is_folder(path)) return;
  FILE *file = fopen(path, "re");
  if (!file) cannot_read(path);
  unsigned char bytes[LONGEST_WORD + 1];
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  if (size && size <= LONGEST_WORD) arguments_add(words, escaped(bytes, size));
}

void afl_dictionary_read(const char *argument, struct arguments *words) {
  char *level = checked(strdup(argument)), *path = strsep(&level, "@"), *line = NULL;
  if (is_folder(path)) {
    if (!folder_each(path, "*", add_whole_file, words) && errno) cannot_read(path);
  } else {
    FILE *file = fopen(path, "re");
    if (!file) cannot_read(path);
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
      const char *word = afl_dictionary_word(line, level ? strtoul(level, NULL, 10) : 0);
      if (word) arguments_add(words, word);
    }
    fclose(file);
  }
  free(line);
  free(path);
}
