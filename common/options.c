#include "common/options.h"

#include "common/text.h"

#include <string.h>

struct options options = {
#define CHOICE(key, source, values, help) .key = 0,
#define NUMBER(key, source, initial, maximum, help) .key = (initial),
#define FLAG(key, source, initial, help) .key = (initial),
#define PATH(key, source, help)
#include "options.def"
#undef CHOICE
#undef NUMBER
#undef FLAG
#undef PATH
};

#define FLAG_VALUES "0|1|false|true|no|yes"

enum type { TYPE_CHOICE, TYPE_NUMBER, TYPE_FLAG, TYPE_PATH };

static const struct row {
  const char *key;
  size_t offset;
  const char *values;
  enum option_source source;
  enum type type;
  unsigned maximum;
} rows[] = {
#define ROW(key, source, type, values, maximum)                                                    \
  {#key, offsetof(struct options, key), values, OPTION_##source, type, maximum},
#define CHOICE(key, source, values, help) ROW(key, source, TYPE_CHOICE, values, 0)
#define NUMBER(key, source, initial, maximum, help) ROW(key, source, TYPE_NUMBER, NULL, maximum)
#define FLAG(key, source, initial, help) ROW(key, source, TYPE_FLAG, FLAG_VALUES, 0)
#define PATH(key, source, help) ROW(key, source, TYPE_PATH, NULL, 0)
#include "options.def"
};

static bool is_separator(char c) { return c == ':' || c == ',' || c == ' ' || (c >= 9 && c <= 13); }

/* The position of `word` among the |-separated `values`, or -1. */
static int position(const char *values, struct option_word word) {
  for (int index = 0;; index++) {
    int length = 0;
    while (values[length] && values[length] != '|') length++;
    if (length == word.length && memcmp(values, word.start, length) == 0) return index;
    if (!values[length]) return -1;
    values += length + 1;
  }
}

static bool parse_number(struct option_word word, unsigned maximum, unsigned *result) {
  unsigned long value = 0;
  for (int i = 0; i < word.length; i++) {
    if (word.start[i] < '0' || word.start[i] > '9') return false;
    value = value * 10 + (word.start[i] - '0');
    if (value > maximum) return false;
  }
  if (word.length) *result = value;
  return word.length > 0;
}

enum { LAST_PORT = 65535, LONGEST_SOCKET_PATH = 107 };

/* Returns the length of the kind and its colon, or 0 if the text starts with none. */
static int take_endpoint_kind(struct endpoint *into, const char *text) {
  int length = 0;
  while (text[length] && !is_separator(text[length])) length++;
  int kind = position("tcp|udp|unix", (struct option_word){text, length});
  if (kind < 0 || text[length] != ':') return 0;
  *into = (struct endpoint){.kind = kind, .path = text + length + 1};
  return length + 1;
}

static bool parse_endpoint(struct endpoint *into, struct option_word word) {
  int prefix = take_endpoint_kind(into, word.start), length = word.length - prefix;
  if (!prefix || length <= 0) return false;
  if (into->kind == ENDPOINT_UNIX) return length <= LONGEST_SOCKET_PATH;
  return parse_number((struct option_word){into->path, length}, LAST_PORT, &into->port) &&
         into->port;
}

bool endpoint_parse(struct endpoint *into, const char *text) {
  return parse_endpoint(into, (struct option_word){text, (int)strlen(text)});
}

static bool is_socket(const struct row *row) {
  return row->offset == offsetof(struct options, socket);
}

static bool assign(struct options *into, const struct row *row, struct option_word value) {
  void *field = (char *)into + row->offset;
  if (row->type == TYPE_NUMBER) {
    /* A number up to 2 is a flag with a stronger setting, so it takes a flag's words too. */
    int flag = row->maximum == 2 ? position(FLAG_VALUES, value) : -1;
    if (flag >= 0) *(unsigned *)field = flag % 2;
    return flag >= 0 || parse_number(value, row->maximum, field);
  }
  if (row->type == TYPE_PATH) {
    if (value.length >= OPTION_PATH_MAX) return false;
    if (is_socket(row) && value.length && !parse_endpoint(&(struct endpoint){0}, value))
      return false;
    memcpy(field, value.start, value.length);
    ((char *)field)[value.length] = 0;
    return true;
  }
  int index = position(row->values, value);
  if (index >= 0) *(unsigned *)field = row->type == TYPE_FLAG ? index % 2 : index;
  return index >= 0;
}

static const struct row *find_row(struct option_word key) {
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    if (position(rows[i].key, key) == 0) return &rows[i];
  return NULL;
}

/* Reads the value at *cursor. The start is NULL if a quote is left open. A socket's first colon
 * is part of it, and needs no quotes. */
static struct option_word take_value(const char **cursor, bool of_socket) {
  const char *at = *cursor;
  char quote = 0;
  if (*at == '"' || *at == '\'') quote = *at++;
  struct option_word value = {at, 0};
  if (of_socket && !quote) at += take_endpoint_kind(&(struct endpoint){0}, at);
  while (*at && (quote ? *at != quote : !is_separator(*at))) at++;
  value.length = (int)(at - value.start);
  if (quote && !*at) value.start = NULL;
  *cursor = at + (quote && *at);
  return value;
}

static void explain(struct text *out, const struct row *row, struct option_word key,
                    struct option_word value) {
  if (!row) {
    text_add(out, "unknown key '%.*s'; `rettoken run --help` lists the keys", key.length,
             key.start);
    return;
  }
  if (!value.start) {
    text_add(out, "'%s' needs a value, with any quote closed; write %s=VALUE", row->key, row->key);
    return;
  }
  text_add(out, "bad value '%.*s' for '%s'; use ", value.length > 80 ? 80 : value.length,
           value.start, row->key);
  if (row->values)
    text_add(out, "one of %s", row->values);
  else if (row->type == TYPE_NUMBER)
    text_add(out, "a whole number from 0 to %u", row->maximum);
  else if (is_socket(row))
    text_add(out, "tcp:PORT or udp:PORT with a port from 1 to %d, or unix:PATH with up to %d bytes",
             LAST_PORT, LONGEST_SOCKET_PATH);
  else
    text_add(out, "a path shorter than %d bytes", OPTION_PATH_MAX);
}

bool option_is_among(const char *words, struct option_word word) {
  return word.start && position(words, word) >= 0;
}

bool options_next(const char **text, struct option_pair *pair) {
  const char *at = *text;
  while (at && is_separator(*at)) at++;
  if (!at || !*at) return false;
  *pair = (struct option_pair){.key.start = at};
  while (*at && *at != '=' && !is_separator(*at)) at++;
  pair->key.length = (int)(at - pair->key.start);
  if (*at == '=') {
    at++;
    pair->value = take_value(&at, position("socket", pair->key) == 0);
  }
  *text = at;
  return true;
}

enum option_result options_apply(struct options *into, const struct option_pair *pair,
                                 enum option_source source) {
  const struct row *row = find_row(pair->key);
  if (!row) return OPTION_UNKNOWN;
  if (source == OPTION_ASAN && row->source != OPTION_ASAN) return OPTION_MISPLACED;
  return pair->value.start && assign(into, row, pair->value) ? OPTION_APPLIED : OPTION_BAD_VALUE;
}

bool options_parse(struct options *into, const char *text, enum option_source source, char *error,
                   size_t error_size) {
  for (struct option_pair pair; options_next(&text, &pair);) {
    if (options_apply(into, &pair, source) == OPTION_APPLIED || source == OPTION_ASAN) continue;
    struct text out = text_on(error, error_size);
    explain(&out, find_row(pair.key), pair.key, pair.value);
    return false;
  }
  return true;
}
