/* The process's mappings, and which of their pages it has made its own. */
#ifndef RETTOKEN_SERVER_MAPS_H
#define RETTOKEN_SERVER_MAPS_H

#include "base/sys.h"

struct mapping {
  struct range range;
  int protection;
  bool shared, anonymous;
};

/* Private memory that the program can write: what a reset has to put back. */
bool mapping_is_tracked(const struct mapping *mapping);

/* Visits the mappings by rising address. Returns false if `visit` does, or if they cannot be read.
 */
bool maps_for_each(bool (*visit)(const struct mapping *, void *), void *data);

/* Reads one line of /proc/self/maps, without its newline. */
bool maps_parse_line(const char *line, size_t size, struct mapping *mapping);

long maps_open_pagemap(void);

enum page_set {
  PAGES_PRIVATE,   /* neither a file's nor untouched */
  PAGES_EXCLUSIVE, /* private, and not shared with the process that this one was forked from */
};

/* Calls visit(page, data) on the pages of `range` that are in the set, leaving out the window's
 * unused parts. Returns false if the pagemap cannot be read. */
bool maps_for_each_page(long pagemap, struct range range, enum page_set set,
                        void (*visit)(uintptr_t, void *), void *data);

#endif
