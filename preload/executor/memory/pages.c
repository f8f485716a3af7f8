#include "executor/memory/pages.h"

#include "arch/x86_64/page_copy.h"
#include "base/process.h"
#include "base/window.h"
#include "heap/nursery.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/rseq.h>

enum {
  MOST_MAPPINGS = 4096,
  MOST_DIRTY = 1 << 16,
  MOST_COPIED = 1 << 18,
  RSEQ_BYTES = 32,
  /* Renewing so many pages of slack costs several times as much as closing and opening it. */
  MOST_IDLE_PAGES = 256,
};

struct dirty_page {
  uintptr_t address;
  uint32_t copy; /* number 0 holds zeros */
  uint32_t area; /* of the window, or AREA_COUNT */
};

/* What is known of the snapshot's memory. It is shared, so a reset leaves it alone.
 *
 * Each tracked page has an index: its mapping's first, plus its place in the mapping. */
static struct saved {
  size_t mapping_count, page_count, copy_count, dirty_count;
  long pagemap;
  bool overflowed;
  uintptr_t small_mark, open_end[AREA_COUNT]; /* the window's, at the snapshot */
  struct slack_use {
    uintptr_t highest_mark;
    size_t idle_pages; /* renewed though the run had not reached them */
  } slack_use;         /* since the slack was last trimmed */
  struct dirty_page dirty[MOST_DIRTY];
  struct entry {
    struct mapping mapping;
    size_t first_index;
  } entries[MOST_MAPPINGS];
} * saved;
static struct page_note { uint32_t copy : 31, listed : 1; } * notes;
static uint8_t (*copies)[PAGE_BYTES];
static size_t copy_room;

static bool add_mapping(const struct mapping *mapping, void *unused) {
  (void)unused;
  if (saved->mapping_count == MOST_MAPPINGS) return false;
  struct entry *entry = &saved->entries[saved->mapping_count++];
  *entry = (struct entry){*mapping, saved->page_count};
  struct range range = mapping->range;
  /* A run may open what is closed of the window. */
  if (range_has(window.heap, range.start) && !window_open_until(range.start))
    entry->mapping.protection = PROT_READ | PROT_WRITE;
  if (mapping_is_tracked(&entry->mapping))
    saved->page_count += (range.end - range.start) / PAGE_BYTES;
  return true;
}

static const struct entry *entry_at(uintptr_t address) {
  size_t low = 0, high = saved->mapping_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    const struct entry *entry = &saved->entries[middle];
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

/* A page without a copy is put back as zeros, which is what a fork finds in a wiped mapping. */
static void copy_page(uintptr_t page, void *data) {
  const struct entry *entry = data;
  if (entry->mapping.wiped) return;
  if (saved->copy_count + 1 >= copy_room) {
    saved->overflowed = true;
    return;
  }
  note_of(entry, page)->copy = ++saved->copy_count;
  memcpy(copies[saved->copy_count], (const void *)page, PAGE_BYTES);
}

/* Visits the tracked pages in `set`. */
static bool for_each_page(enum page_set set, void (*visit)(uintptr_t, void *)) {
  for (struct entry *entry = saved->entries; entry < saved->entries + saved->mapping_count; entry++)
    if (mapping_is_tracked(&entry->mapping) &&
        !maps_for_each_page(saved->pagemap, entry->mapping.range, set, visit, entry))
      return false;
  return !saved->overflowed;
}

static void count_page(uintptr_t page, void *entry) {
  (void)page, (void)entry;
  copy_room++;
}

const char *pages_snapshot(void) {
  if (!(saved = sys_map(sizeof *saved, true))) return "no memory for the snapshot";
  if (!maps_for_each_inherited(add_mapping, NULL))
    return "cannot read /proc/self/smaps, or it is too long";
  saved->small_mark = window.marks->mark[AREA_SMALL];
  memcpy(saved->open_end, window.open_end, sizeof saved->open_end);
  const char *problem = NULL;
  saved->pagemap = maps_open_pagemap();
  /* The room to spare is for files' pages, which are copied when a run first writes them. */
  copy_room = process.fills ? 16384 : 1024;
  if (saved->pagemap < 0 || !for_each_page(PAGES_PRIVATE, count_page))
    problem = "cannot read /proc/self/pagemap";
  else if (copy_room > MOST_COPIED)
    problem = "the program has written more than 1 GB before the snapshot";
  else if (!(notes = sys_map(saved->page_count * sizeof *notes, true)) ||
           !(copies = sys_map(copy_room * PAGE_BYTES, true)) ||
           !for_each_page(PAGES_PRIVATE, copy_page))
    problem = "no memory for the snapshot";
  SYS(close, saved->pagemap);
  return problem;
}

void pages_begin(int pagemap) {
  while (saved->dirty_count) {
    uintptr_t page = saved->dirty[--saved->dirty_count].address;
    note_of(entry_at(page), page)->listed = false;
  }
  saved->overflowed = false;
  saved->slack_use = (struct slack_use){0};
  saved->pagemap = pagemap;
}

static void list_page(uintptr_t page, void *data) {
  const struct entry *entry = data;
  struct page_note *note = note_of(entry, page);
  if (note->listed) return;
  if (!note->copy && !entry->mapping.anonymous) {
    /* Dropping the written page shows the file's again. */
    saved->overflowed |= SYS(madvise, page, PAGE_BYTES, MADV_DONTNEED) != 0;
    if (!saved->overflowed) copy_page(page, data);
  }
  saved->overflowed |= saved->dirty_count == MOST_DIRTY;
  if (saved->overflowed) return;
  uint32_t area = 0;
  while (area < AREA_COUNT && !range_has(window.area[area], page)) area++;
  saved->dirty[saved->dirty_count++] = (struct dirty_page){page, note->copy, area};
  note->listed = true;
}

size_t pages_listed(void) { return saved->dirty_count; }

size_t pages_left_over(void) {
  size_t count = 0;
  for (const struct dirty_page *page = saved->dirty; page < saved->dirty + saved->dirty_count;
       page++)
    count += page->area < AREA_COUNT && page->address >= window.open_end[page->area];
  return count;
}

void pages_note_dropped(struct range range) {
  const struct entry *entry = entry_at(range.start);
  for (uintptr_t page = range.start; page < range.end; page += PAGE_BYTES)
    if (note_of(entry, page)->copy) list_page(page, (void *)entry);
}

/* Where the small nursery's open part is to end in the next run. Slack saves runs the system calls
 * that open it. But a stray write to a page that is already listed takes no fault, so each reset
 * has to renew all such pages. Slack that runs have stopped using is therefore closed. */
static uintptr_t slack_to_keep(uintptr_t mark) {
  struct slack_use *use = &saved->slack_use;
  uintptr_t end = window.open_end[AREA_SMALL];
  use->highest_mark = greater(use->highest_mark, mark);
  if (use->idle_pages >= MOST_IDLE_PAGES) {
    end = lesser(end, greater(use->highest_mark, saved->open_end[AREA_SMALL]));
    *use = (struct slack_use){0};
  }
  return nursery_slack_outlasts_reset() ? end : lesser(end, saved->open_end[AREA_SMALL]);
}

/* Returns the number of pages that were put back, without idle slack. Pages that were closed all
 * through the run have been put back already, and slack is renewed whenever it is opened. */
static long restore_listed(const uintptr_t open_end[AREA_COUNT], uintptr_t mark,
                           uintptr_t slack_end) {
  long restored = 0;
  for (const struct dirty_page *page = saved->dirty; page < saved->dirty + saved->dirty_count;
       page++) {
    if (page->area < AREA_COUNT && page->address >= open_end[page->area]) continue;
    if (page->area == AREA_SMALL && page->address >= saved->small_mark) {
      if (page->address >= slack_end) continue;
      nursery_renew_page(page->address);
      if (page->address >= mark) {
        saved->slack_use.idle_pages++;
        continue;
      }
    } else {
      page_copy((void *)page->address, copies[page->copy]);
    }
    restored++;
  }
  return restored;
}

/* Closes what the run has opened of the window, but for the slack. */
static bool close_window(const uintptr_t open_end[AREA_COUNT], uintptr_t slack_end, bool was_cut) {
  for (int area = 0; area < AREA_COUNT; area++) {
    uintptr_t end = area == AREA_SMALL ? slack_end : saved->open_end[area];
    uintptr_t opened = was_cut ? window.area[area].end : open_end[area];
    if (end < opened && SYS(mprotect, end, opened - end, PROT_NONE) != 0) return false;
    /* A store that changes nothing would still cost every later reset a page. */
    if (window.open_end[area] != end) window.open_end[area] = end;
  }
  return true;
}

long pages_restore(bool faulted, bool was_cut) {
  if (saved->overflowed || (faulted && !for_each_page(PAGES_EXCLUSIVE, list_page))) return -1;
  uintptr_t open_end[AREA_COUNT];
  memcpy(open_end, window.open_end, sizeof open_end);
  /* A stray write may have hit the mark, so it only serves as advice. */
  uintptr_t mark =
      greater(align_down(window.marks->mark[AREA_SMALL], PAGE_BYTES), saved->small_mark);
  uintptr_t slack_end = was_cut ? saved->open_end[AREA_SMALL] : slack_to_keep(mark);
  /* The kernel keeps the current CPU's number in the thread's descriptor. */
  char rseq[RSEQ_BYTES], *rseq_area = (char *)__builtin_thread_pointer() + __rseq_offset;
  if (__rseq_size) __builtin_memcpy(rseq, rseq_area, sizeof rseq);
  long restored = restore_listed(open_end, mark, slack_end);
  if (__rseq_size) __builtin_memcpy(rseq_area, rseq, sizeof rseq);
  return close_window(open_end, slack_end, was_cut) ? restored : -1;
}
