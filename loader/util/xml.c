#include "util/xml.h"

#include "util/buffer.h"
#include "util/escape.h"
#include "util/util.h"

#include <expat.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* expat takes only valid XML characters, so each byte is handed to it as one UTF-16 unit whose low
 * half is that byte. Control characters get this high half, which makes letters of them. */
enum { CONTROL_OFFSET = 0x100 };

struct reader {
  struct buffer elements; /* of xml_element */
  struct buffer text;     /* of the last element, so far */
  bool in_text;           /* no tag has followed that element's start tag yet */
  size_t depth;
};

static void end_text(struct reader *reader) {
  if (!reader->in_text) return;
  BUFFER_PUSH(&reader->text, char, 0);
  size_t last = BUFFER_COUNT(&reader->elements, struct xml_element) - 1;
  BUFFER_AT(&reader->elements, struct xml_element, last)->text = (char *)reader->text.bytes;
  reader->text = (struct buffer){0};
  reader->in_text = false;
}

static void on_start(void *context, const char *name, const char **attributes) {
  (void)attributes;
  struct reader *reader = context;
  end_text(reader);
  BUFFER_PUSH(&reader->elements, struct xml_element, .name = checked(strdup(name)),
              .depth = reader->depth++);
  reader->in_text = true;
}

static void on_end(void *context, const char *name) {
  (void)name;
  struct reader *reader = context;
  end_text(reader);
  reader->depth--;
}

/* expat gives whole characters, in UTF-8. */
static void on_text(void *context, const char *text, int size) {
  struct reader *reader = context;
  for (const char *end = text + size; reader->in_text && text < end;) {
    unsigned code;
    text += utf8_decode(text, &code) ?: 1;
    BUFFER_PUSH(&reader->text, unsigned char, code & 0xff);
  }
}

struct xml xml_read(const char *text, size_t size) {
  struct reader reader = {0};
  XML_Parser parser = checked(XML_ParserCreate("UTF-16LE"));
  XML_SetUserData(parser, &reader);
  XML_SetElementHandler(parser, on_start, on_end);
  XML_SetCharacterDataHandler(parser, on_text);
  uint16_t *units = checked(calloc(size + 1, sizeof *units));
  for (size_t i = 0; i < size; i++) {
    unsigned char byte = text[i];
    units[i] = byte < ' ' && byte != '\n' ? CONTROL_OFFSET + byte : byte;
  }
  size_t most = INT_MAX / sizeof *units;
  XML_Parse(parser, (const char *)units, (int)((size < most ? size : most) * sizeof *units), true);
  end_text(&reader);
  XML_ParserFree(parser);
  free(units);
  return (struct xml){BUFFER_AT(&reader.elements, struct xml_element, 0),
                      BUFFER_COUNT(&reader.elements, struct xml_element)};
}

struct xml_element *xml_end_of(const struct xml *xml, struct xml_element *element) {
  struct xml_element *end = element + 1;
  while (end < xml->elements + xml->count && end->depth > element->depth) end++;
  return end;
}

void xml_free(struct xml *xml) {
  for (size_t i = 0; i < xml->count; i++) {
    free(xml->elements[i].name);
    free(xml->elements[i].text);
  }
  free(xml->elements);
  *xml = (struct xml){0};
}
