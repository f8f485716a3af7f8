/* The process's mappings, and which of their pages it has made its own. */
#ifndef RETTOKEN_BASE_PROC_MAPS_H
#define RETTOKEN_BASE_PROC_MAPS_H

#include "base/sys.h"

struct mapping {
  struct range range;
  int protection;
  bool shared, anonymous;
  /* A fork gets it zeroed, or does not get it. Only maps_parse_flags sets these. */
  bool wiped, withheld;
};

/* Private memory that the program can write: what a reset has to put back. */
bool mapping_is_tracked(const struct mapping *mapping);

/* Visits the mappings by rising address. Returns false if `visit` does, or if they cannot be read.
 */
bool maps_for_each(bool (*visit)(const struct mapping *, void *), void *data);

/* The same for the mappings that a fork would get, with `wiped` set. It is slower. */
bool maps_for_each_inherited(bool (*visit)(const struct mapping *, void *), void *data);

/* Reads one line of /proc/self/maps, without its newline. */
bool maps_parse_line(const char *line, size_t size, struct mapping *mapping);

/* Reads the VmFlags line of /proc/self/smaps. Returns false for any other line. */
bool maps_parse_flags(const char *line, size_t size, struct mapping *mapping);

long maps_open_pagemap(void);

enum page_set {
  PAGES_TOUCHED,   /* neither a file's nor untouched; a guard page may be among them */
  PAGES_PRIVATE,   /* the same without guard pages, so as readable as their mapping is */
  PAGES_EXCLUSIVE, /* private, and not shared with the process that this one was forked from */
};

/* Calls visit(page, data) on the pages of `range` that are in the set, leaving out the window's
 * closed parts. Returns false if the pagemap cannot be read. */
bool maps_for_each_page(long pagemap, struct range range, enum page_set set,
                        void (*visit)(uintptr_t, void *), void *data);

#endif
