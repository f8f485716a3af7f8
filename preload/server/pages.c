#include "server/pages.h"

#include "base/process.h"
#include "base/window.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/rseq.h>

enum {
  MOST_MAPPINGS = 4096,
  MOST_DIRTY = 1 << 16,
  MOST_COPIED = 1 << 18,
  RSEQ_BYTES = 32,
};

struct dirty_page {
  uintptr_t address;
  uint32_t copy; /* 0 if the page was zero */
  uint32_t area; /* of the window, or AREA_COUNT */
};

/* Each tracked page has an index: its mapping's first, plus its place in the mapping. */
static struct book {
  size_t mapping_count, page_count, copy_count, dirty_count;
  long pagemap;
  bool overflowed;
  struct dirty_page dirty[MOST_DIRTY];
  struct entry {
    struct mapping mapping;
    size_t first_index;
  } entries[MOST_MAPPINGS];
} * book;
static struct page_note { uint32_t copy : 31, listed : 1; } * notes;
static uint8_t (*copies)[PAGE_BYTES];
static size_t copy_room;

static bool add_mapping(const struct mapping *mapping, void *unused) {
  (void)unused;
  if (book->mapping_count == MOST_MAPPINGS) return false;
  book->entries[book->mapping_count++] = (struct entry){*mapping, book->page_count};
  if (mapping_is_tracked(mapping))
    book->page_count += (mapping->range.end - mapping->range.start) / PAGE_BYTES;
  return true;
}

static const struct entry *entry_at(uintptr_t address) {
  size_t low = 0, high = book->mapping_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    const struct entry *entry = &book->entries[middle];
    if (range_has(entry->mapping.range, address)) return entry;
    if (address < entry->mapping.range.start)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

const struct mapping *pages_mapping_at(uintptr_t address) {
  const struct entry *entry = entry_at(address);
  return entry ? &entry->mapping : NULL;
}

static struct page_note *note_of(const struct entry *entry, uintptr_t page) {
  return &notes[entry->first_index + (page - entry->mapping.range.start) / PAGE_BYTES];
}

static void copy_page(uintptr_t page, void *entry) {
  if (book->copy_count + 1 >= copy_room) {
    book->overflowed = true;
    return;
  }
  note_of(entry, page)->copy = ++book->copy_count;
  memcpy(copies[book->copy_count], (const void *)page, PAGE_BYTES);
}

/* Visits the tracked pages in `set`. */
static bool for_each_page(enum page_set set, void (*visit)(uintptr_t, void *)) {
  for (struct entry *entry = book->entries; entry < book->entries + book->mapping_count; entry++)
    if (mapping_is_tracked(&entry->mapping) &&
        !maps_for_each_page(book->pagemap, entry->mapping.range, set, visit, entry))
      return false;
  return !book->overflowed;
}

static void count_page(uintptr_t page, void *entry) {
  (void)page, (void)entry;
  copy_room++;
}

const char *pages_snapshot(void) {
  if (!(book = sys_map(sizeof *book, true))) return "no memory for the snapshot";
  if (!maps_for_each(add_mapping, NULL)) return "cannot read /proc/self/maps, or it is too long";
  const char *problem = NULL;
  book->pagemap = maps_open_pagemap();
  /* The room to spare is for files' pages, which are copied when a run first writes them. */
  copy_room = process.fills ? 16384 : 1024;
  if (book->pagemap < 0 || !for_each_page(PAGES_PRIVATE, count_page))
    problem = "cannot read /proc/self/pagemap";
  else if (copy_room > MOST_COPIED)
    problem = "the program has written more than 1 GB before the snapshot";
  else if (!(notes = sys_map(book->page_count * sizeof *notes, true)) ||
           !(copies = sys_map(copy_room * PAGE_BYTES, true)) ||
           !for_each_page(PAGES_PRIVATE, copy_page))
    problem = "no memory for the snapshot";
  SYS(close, book->pagemap);
  return problem;
}

void pages_begin(int pagemap) {
  while (book->dirty_count) {
    uintptr_t page = book->dirty[--book->dirty_count].address;
    note_of(entry_at(page), page)->listed = false;
  }
  book->overflowed = false;
  book->pagemap = pagemap;
}

static void list_page(uintptr_t page, void *data) {
  const struct entry *entry = data;
  struct page_note *note = note_of(entry, page);
  if (note->listed) return;
  if (!note->copy && !entry->mapping.anonymous) {
    /* Dropping the written page shows the file's again. */
    book->overflowed |= SYS(madvise, page, PAGE_BYTES, MADV_DONTNEED) != 0;
    if (!book->overflowed) copy_page(page, data);
  }
  book->overflowed |= book->dirty_count == MOST_DIRTY;
  if (book->overflowed) return;
  uint32_t area = 0;
  while (area < AREA_COUNT && !range_has(window.area[area], page)) area++;
  book->dirty[book->dirty_count++] = (struct dirty_page){page, note->copy, area};
  note->listed = true;
}

void pages_note_dropped(struct range range) {
  const struct entry *entry = entry_at(range.start);
  for (uintptr_t page = range.start; page < range.end; page += PAGE_BYTES)
    if (note_of(entry, page)->copy) list_page(page, (void *)entry);
}

long pages_restore(bool faulted) {
  if (book->overflowed || (faulted && !for_each_page(PAGES_EXCLUSIVE, list_page))) return -1;
  /* What earlier runs wrote beyond this one's part of the heap has been put back already. */
  uintptr_t written_end[AREA_COUNT + 1] = {[AREA_COUNT] = UINTPTR_MAX};
  for (int area = 0; area < AREA_COUNT; area++) written_end[area] = window_written_end(area);
  /* The kernel keeps the current CPU's number in the thread's descriptor. */
  char rseq[RSEQ_BYTES], *rseq_area = (char *)__builtin_thread_pointer() + __rseq_offset;
  if (__rseq_size) __builtin_memcpy(rseq, rseq_area, sizeof rseq);
  long restored = 0;
  for (const struct dirty_page *page = book->dirty; page < book->dirty + book->dirty_count;
       page++) {
    if (page->address >= written_end[page->area]) continue;
    if (page->copy)
      memcpy((void *)page->address, copies[page->copy], PAGE_BYTES);
    else
      memset((void *)page->address, 0, PAGE_BYTES);
    restored++;
  }
  if (__rseq_size) __builtin_memcpy(rseq_area, rseq, sizeof rseq);
  return restored;
}
