/* Reads one XML element, with expat, into a flat list of it and its descendants. Attributes are
 * left out. */
#ifndef RETTOKEN_LOADER_UTIL_XML_H
#define RETTOKEN_LOADER_UTIL_XML_H

#include <stddef.h>

struct xml_element {
  char *name;
  char *text;   /* before its first child, with entities decoded */
  size_t depth; /* 0 for the outermost */
};

/* In the order of their start tags, so an element's descendants follow it directly. */
struct xml {
  struct xml_element *elements;
  size_t count;
};

/* If the text breaks off or stops being XML, the result has all that came before. Bytes pass
 * through as they are, even those that are no UTF-8 or that XML forbids: they may be a file's name.
 */
struct xml xml_read(const char *text, size_t size);

/* Where the descendants of `element` end. */
struct xml_element *xml_end_of(const struct xml *xml, struct xml_element *element);

void xml_free(struct xml *xml);

#endif
