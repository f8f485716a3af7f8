#include "util/json.h"

#include "util/escape.h"

#include <assert.h>

static void begin_value(struct json *json, const char *key) {
  if (json->depth) fprintf(json->out, "%s\n%*s", json->has_items ? "," : "", 2 * json->depth, "");
  if (key) fprintf(json->out, "\"%s\": ", key);
  json->has_items = true;
}

static void open_value(struct json *json, const char *key, const char *brackets) {
  assert(json->depth < JSON_DEEPEST);
  begin_value(json, key);
  fputc(brackets[0], json->out);
  json->closers[json->depth++] = brackets[1];
  json->has_items = false;
}

void json_object(struct json *json, const char *key) { open_value(json, key, "{}"); }
void json_array(struct json *json, const char *key) { open_value(json, key, "[]"); }

void json_end(struct json *json, int count) {
  assert(count <= json->depth);
  for (; count > 0; count--) {
    json->depth--;
    if (json->has_items) fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fputc(json->closers[json->depth], json->out);
    json->has_items = true;
  }
  if (!json->depth) fputc('\n', json->out);
}

/* Escapes all but printable ASCII, so that the output is safe to show in a terminal too. */
static void write_character(FILE *out, unsigned code) {
  if (code == '"' || code == '\\')
    fprintf(out, "\\%c", code);
  else if (code >= ' ' && code < 0x7f)
    fputc((int)code, out);
  else if (code < 0x10000)
    fprintf(out, "\\u%04x", code);
  else
    fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
}

void json_string(struct json *json, const char *key, const char *text) {
  begin_value(json, key);
  if (!text) {
    fputs("null", json->out);
    return;
  }
  fputc('"', json->out);
  for (size_t length; *text; text += length ? length : 1) {
    unsigned code;
    if ((length = utf8_decode(text, &code)))
      write_character(json->out, code);
    else
      fprintf(json->out, "\\\\x%02x", (unsigned char)*text);
  }
  fputc('"', json->out);
}

void json_number(struct json *json, const char *key, size_t number) {
  begin_value(json, key);
  fprintf(json->out, "%zu", number);
}

void json_positive(struct json *json, const char *key, size_t number) {
  if (number)
    json_number(json, key, number);
  else
    json_string(json, key, NULL);
}

void json_boolean(struct json *json, const char *key, bool value) {
  begin_value(json, key);
  fputs(value ? "true" : "false", json->out);
}
