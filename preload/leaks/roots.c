#include "leaks/roots.h"

#include "base/proc_maps.h"
#include "base/process.h"
#include "base/real.h"
#include "base/window.h"
#include "heap/arena.h"
#include "leaks/leaks.h"
#include "leaks/mark.h"
#include "poison/fake_frames.h"
#include "poison/map.h"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

extern void *__libc_stack_end;
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

enum { MOST_MAPPED = 1024, MOST_REGIONS = 1 << 20 };

/* Changed under the lock. A check reads them without it, as no thread stops in the runtime. */
static struct range *mapped, *regions;
static size_t mapped_count, region_count;
static bool lost_a_range;
static struct lock lock;

static uintptr_t arguments; /* argv and environ, on the first stack */
static uintptr_t first_break;
static long whole_process; /* the id of the process, unless a fork has left threads behind */

/*   | static TLS | descriptor, with the values of pthread keys |
 *                ^ the thread pointer                             */
static size_t descriptor_bytes, tls_and_descriptor_bytes;

static long pagemap;
static bool pagemap_failed;

static void in_child(void) {
  lock = (struct lock){LOCK_FREE};
  if (__libc_single_threaded) whole_process = SYS(getpid, 0);
}

void roots_init(void) {
  arguments = (uintptr_t)__libc_stack_end;
  first_break = SYS(brk, 0);
  whole_process = SYS(getpid, 0);
  pthread_atfork(NULL, NULL, in_child);
  /* glibc keeps these two for debuggers and sanitizers. */
  const uint32_t *size = real_find("_thread_db_sizeof_pthread");
  void (*get_tls_info)(size_t *, size_t *) = real_find("_dl_get_tls_static_info");
  if (!size || !get_tls_info) return;
  size_t alignment;
  get_tls_info(&tls_and_descriptor_bytes, &alignment);
  descriptor_bytes = *size;
}

static uintptr_t gap_between(struct range a, struct range b) {
  return a.end < b.start ? b.start - a.end : b.end < a.start ? a.start - b.end : 0;
}

/* If the table is full, the nearest range grows to take in the new one. Too large a root can hide a
 * leak, but never invent one. */
void leaks_note_mapping(uintptr_t start, size_t size) {
  struct range added = {start, start + size}, *nearest = NULL;
  lock_take(&lock);
  if (!mapped) mapped = sys_map(MOST_MAPPED * sizeof *mapped, false);
  for (size_t i = 0; mapped && i < mapped_count; i++)
    if (!nearest || gap_between(mapped[i], added) < gap_between(*nearest, added))
      nearest = &mapped[i];
  if (nearest && (mapped_count == MOST_MAPPED || gap_between(*nearest, added) == 0))
    *nearest = (struct range){lesser(nearest->start, start), greater(nearest->end, added.end)};
  else if (mapped)
    mapped[mapped_count++] = added;
  else
    lost_a_range = true;
  lock_release(&lock);
}

void leaks_note_thread_end(void) {
  leaks_note_mapping((uintptr_t)__builtin_thread_pointer(), descriptor_bytes);
}

void roots_add_region(struct range region) {
  lock_take(&lock);
  if (!regions) regions = sys_map(MOST_REGIONS * sizeof *regions, false);
  if (regions && region_count < MOST_REGIONS)
    regions[region_count++] = region;
  else
    lost_a_range = true;
  lock_release(&lock);
}

void roots_remove_region(struct range region) {
  lock_take(&lock);
  for (size_t i = region_count; i-- > 0;) {
    if (regions[i].start != region.start || regions[i].end != region.end) continue;
    regions[i] = regions[--region_count];
    break;
  }
  lock_release(&lock);
}

static bool keep_looking(const struct mapping *mapping, void *data) {
  struct range *found = data;
  if (!range_has(mapping->range, found->start)) return true;
  found->end = mapping->range.end;
  return false;
}

/* From `address` to the end of its mapping; empty if that cannot be found. */
static struct range rest_of_mapping(uintptr_t address) {
  struct range found = {address, address};
  maps_for_each(keep_looking, &found);
  return found;
}

const char *roots_obstacle(void) {
  if (whole_process != SYS(getpid, 0)) return "this process was forked from one with threads";
  if (!descriptor_bytes) return "this C library does not tell where its thread-local storage is";
  if (lost_a_range) return "there was no room to note a root region";
  if (rest_of_mapping(arguments).end == arguments)
    return "the main thread has ended, or /proc cannot be read";
  return NULL;
}

static struct range common_part(struct range a, struct range b) {
  uintptr_t start = greater(a.start, b.start);
  return (struct range){start, greater(start, lesser(a.end, b.end))};
}

/* The program may have unmapped a range that it once mapped. The page is skipped if the heap or the
 * mark phase has been given it since. */
static void mark_page(uintptr_t page, void *root) {
  if (mark_owns(page) || range_has(window.heap, page) || arena_holds(page)) return;
  mark_from(common_part((struct range){page, page + PAGE_BYTES + 7}, *(struct range *)root));
}

/* For private memory that may be vast and mostly untouched. */
static void mark_written_pages(struct range root) {
  if (root.start == root.end) return;
  struct range pages = {align_down(root.start, PAGE_BYTES), align_up(root.end, PAGE_BYTES)};
  pagemap_failed |= !maps_for_each_page(pagemap, pages, PAGES_TOUCHED, mark_page, &root);
}

static bool mark_mapping(const struct mapping *mapping, void *unused) {
  (void)unused;
  for (size_t i = 0; i < region_count && (mapping->protection & PROT_READ); i++)
    mark_from(common_part(regions[i], mapping->range));
  bool writable = mapping->protection & PROT_WRITE;
  for (size_t i = 0; i < mapped_count && (writable || mapping->anonymous); i++) {
    struct range root = common_part(mapped[i], mapping->range);
    if (mapping->shared)
      mark_from(root);
    else
      mark_written_pages(root);
  }
  return true;
}

/* The runtime's own variables point into the heap, but own nothing there. */
static int mark_module(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  if (info->dlpi_addr == (uintptr_t)__ehdr_start) return 0;
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    uintptr_t start = info->dlpi_addr + header->p_vaddr;
    if (header->p_type == PT_LOAD && (header->p_flags & PF_W))
      mark_from((struct range){start, start + header->p_memsz});
  }
  return 0;
}

/* A coroutine's or a handler's stack may be an array on the thread's own, with live frames below
 * it. A stack in the heap is a block like any other, and sp or the stack's start leads to it. */
static void mark_stack(const struct thread_view *thread) {
  uintptr_t sp = thread->sp;
  bool in_handler = range_has(thread->signal_stack, sp), at_home = range_has(thread->stack, sp);
  if (at_home && !in_handler && !traits.has_coroutines) {
    mark_from((struct range){sp, thread->stack.end});
    return;
  }
  mark_written_pages(thread->stack);
  mark_from((struct range){(uintptr_t)&thread->stack.start, (uintptr_t)&thread->stack.end});
  if (in_handler)
    mark_from((struct range){sp, thread->signal_stack.end});
  else if (!at_home)
    mark_written_pages(rest_of_mapping(sp));
}

static void mark_thread(const struct thread_view *thread) {
  mark_from((struct range){(uintptr_t)&thread->sp, (uintptr_t)(&thread->sp + 1)});
  mark_from(thread->registers);
  mark_from(thread->vector_registers);
  mark_stack(thread);
  uintptr_t end = thread->thread_pointer + descriptor_bytes;
  mark_from((struct range){end - tls_and_descriptor_bytes, end});
}

bool roots_mark(const struct thread_view *caller) {
  pagemap = maps_open_pagemap();
  pagemap_failed = false;
  dl_iterate_phdr(mark_module, NULL);
  mark_from(rest_of_mapping(arguments));
  mark_written_pages((struct range){first_break, greater(first_break, SYS(brk, 0))});
  mark_thread(caller);
  stop_for_each(mark_thread);
  poison_for_each_fake_frame(mark_from);
  fake_frames_for_each_live(mark_from);
  bool complete = maps_for_each(mark_mapping, NULL) && !pagemap_failed;
  SYS(close, pagemap);
  return complete;
}
