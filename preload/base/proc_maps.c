#include "base/proc_maps.h"

#include "base/window.h"

#include <fcntl.h>
#include <sys/mman.h>

/* Bits of an entry in /proc/self/pagemap, under the kernel's names. */
#define PM_PRESENT (1UL << 63)
#define PM_SWAP (1UL << 62)
#define PM_FILE (1UL << 61)
#define PM_GUARD_REGION (1UL << 58)
#define PM_MMAP_EXCLUSIVE (1UL << 56)

bool mapping_is_tracked(const struct mapping *mapping) {
  return !mapping->shared && (mapping->protection & PROT_WRITE);
}

/* Reads a hexadecimal number and the character after it. */
static uintptr_t take_field(const char **at, const char *end) {
  uintptr_t value = 0;
  for (; *at < end; ++*at) {
    char c = **at;
    bool digit = c >= '0' && c <= '9';
    if (!digit && (c < 'a' || c > 'f')) break;
    value = value << 4 | (digit ? c - '0' : c - 'a' + 10);
  }
  *at += *at < end;
  return value;
}

/* start-end rwxp offset major:minor inode name */
bool maps_parse_line(const char *line, size_t size, struct mapping *mapping) {
  const char *end = line + size;
  *mapping = (struct mapping){0};
  mapping->range.start = take_field(&line, end);
  mapping->range.end = take_field(&line, end);
  if (end - line < 6 || mapping->range.start >= mapping->range.end) return false;
  mapping->protection = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
                        (line[2] == 'x' ? PROT_EXEC : 0);
  mapping->shared = line[3] == 's';
  line += 5;
  for (int field = 0; field < 3; field++) take_field(&line, end);
  mapping->anonymous = take_field(&line, end) == 0;
  return true;
}

/* VmFlags: rd wr mr mw me ac wf */
bool maps_parse_flags(const char *line, size_t size, struct mapping *mapping) {
  static const char key[] = "VmFlags:";
  size_t at = 0;
  for (; key[at]; at++)
    if (at == size || line[at] != key[at]) return false;
  for (; at + 3 <= size; at += 3) {
    mapping->wiped |= line[at + 1] == 'w' && line[at + 2] == 'f';
    mapping->withheld |= line[at + 1] == 'd' && line[at + 2] == 'c';
  }
  return true;
}

struct reader {
  bool (*visit)(const struct mapping *, void *);
  void *data;
  struct mapping mapping; /* the one whose lines are being read; it ends at 0 between two */
};

static bool for_each_line(const char *path, bool (*take)(struct reader *, const char *, size_t),
                          struct reader *reader) {
  long fd = SYS(open, path, O_RDONLY | O_CLOEXEC), size = -1;
  char buffer[1024], line[192];
  size_t length = 0;
  bool going = fd >= 0;
  while (going && (size = SYS(read, fd, buffer, sizeof buffer)) > 0) {
    for (long i = 0; going && i < size; i++) {
      if (buffer[i] != '\n') {
        if (length < sizeof line) line[length++] = buffer[i];
        continue;
      }
      going = take(reader, line, length);
      length = 0;
    }
  }
  SYS(close, fd);
  return going && size == 0;
}

static bool take_maps_line(struct reader *reader, const char *line, size_t size) {
  return maps_parse_line(line, size, &reader->mapping) &&
         reader->visit(&reader->mapping, reader->data);
}

/* In smaps a mapping has its line from maps, then lines of figures, and last its flags. */
static bool take_smaps_line(struct reader *reader, const char *line, size_t size) {
  struct mapping *mapping = &reader->mapping;
  if (!mapping->range.end) return maps_parse_line(line, size, mapping);
  if (!maps_parse_flags(line, size, mapping)) return true;
  bool going = mapping->withheld || reader->visit(mapping, reader->data);
  mapping->range.end = 0;
  return going;
}

bool maps_for_each(bool (*visit)(const struct mapping *, void *), void *data) {
  return for_each_line("/proc/self/maps", take_maps_line,
                       &(struct reader){.visit = visit, .data = data});
}

bool maps_for_each_inherited(bool (*visit)(const struct mapping *, void *), void *data) {
  return for_each_line("/proc/self/smaps", take_smaps_line,
                       &(struct reader){.visit = visit, .data = data});
}

long maps_open_pagemap(void) { return SYS(open, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC); }

/* A guard page (MADV_GUARD_INSTALL) shows as swapped. The first kernels that have them do not mark
 * them, so there only an attempt to read one tells. */
static bool in_set(uintptr_t page, uint64_t entry, enum page_set set) {
  if (entry & (PM_FILE | PM_GUARD_REGION)) return false;
  if (entry & PM_SWAP) return set == PAGES_TOUCHED || sys_readable(page);
  return (entry & PM_PRESENT) && (set != PAGES_EXCLUSIVE || (entry & PM_MMAP_EXCLUSIVE));
}

/* The next range from `at` on that may have been written: it leaves out the closed parts of the
 * window. */
static struct range next_used(uintptr_t at, uintptr_t end) {
  for (int area = 0; area < AREA_COUNT; area++) {
    struct range unused = {window.open_end[area], window.area[area].end};
    if (range_has(unused, at)) at = unused.end;
    if (at < unused.start && unused.start < unused.end) end = lesser(end, unused.start);
  }
  return (struct range){at, end};
}

bool maps_for_each_page(long pagemap, struct range range, enum page_set set,
                        void (*visit)(uintptr_t, void *), void *data) {
  uint64_t entries[1024];
  for (;;) {
    struct range part = next_used(range.start, range.end);
    if (part.start >= part.end) return true;
    size_t count = lesser(COUNT_OF(entries), (part.end - part.start) / PAGE_BYTES);
    long size = (long)(count * sizeof *entries);
    if (SYS(pread64, pagemap, entries, size, part.start / PAGE_BYTES * sizeof *entries) != size)
      return false;
    for (size_t i = 0; i < count; i++) {
      uintptr_t page = part.start + i * PAGE_BYTES;
      if (entries[i] && in_set(page, entries[i], set)) visit(page, data);
    }
    range.start = part.start + count * PAGE_BYTES;
  }
}
