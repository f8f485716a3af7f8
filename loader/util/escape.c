#include "util/escape.h"

#include <stdbool.h>
#include <string.h>

size_t utf8_decode(const char *text, unsigned *code) {
  static const unsigned least[] = {[2] = 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *code = bytes[0];
  if (*code < 0x80) return 1;
  if (*code < 0xc0 || *code >= 0xf8) return 0;
  size_t length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
  *code &= 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3f);
  }
  bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Controls, line separators, and the marks that reorder text. */
static bool steers(unsigned code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

void print_escaped(FILE *out, const char *text, const char *kept) {
  const char *plain = text;
  while (*text) {
    unsigned code;
    size_t length = utf8_decode(text, &code);
    if (length && (!steers(code) || strchr(kept, *text))) {
      text += length;
      continue;
    }
    fprintf(out, "%.*s\\x%02x", (int)(text - plain), plain, (unsigned char)*text);
    plain = ++text;
  }
  fputs(plain, out);
}
