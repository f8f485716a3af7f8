/* Writes indented JSON. A `key` is NULL outside objects. */
#ifndef RETTOKEN_LOADER_UTIL_JSON_H
#define RETTOKEN_LOADER_UTIL_JSON_H

#include <stdbool.h>
#include <stdio.h>

enum { JSON_DEEPEST = 16 };

/* Starts zeroed, but for `out`. */
struct json {
  FILE *out;
  int depth;
  bool has_items; /* the innermost open value */
  char closers[JSON_DEEPEST];
};

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);

/* Closes that many objects and arrays. */
void json_end(struct json *json, int count);

/* NULL gives null. A byte that is not UTF-8 becomes the four characters \xNN. */
void json_string(struct json *json, const char *key, const char *text);

void json_number(struct json *json, const char *key, size_t number);

/* Writes 0 as null, for a number in which that stands for "unknown". */
void json_positive(struct json *json, const char *key, size_t number);

void json_boolean(struct json *json, const char *key, bool value);

#endif
