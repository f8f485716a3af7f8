#include "poison/globals.h"

#include "base/lock.h"
#include "base/segments.h"

#include <sys/mman.h>

enum { LARGE_GLOBAL = 16 << 10 };

/* One unit's globals, or one module's common symbols. */
struct list {
  const void *items;
  size_t count;
  bool common;
};

struct range globals_of_executable;

static struct lock lock;
static struct list *lists; /* under the lock */
static size_t list_count, list_capacity;
static struct range large[64]; /* written only while the executable starts */
static size_t large_count;

static struct global item_of(struct list list, size_t index) {
  if (!list.common) return ((const struct global *)list.items)[index];
  const struct rettoken_common *common = (const struct rettoken_common *)list.items + index;
  /* If another definition won the link, there may be no room after it. */
  bool grown = common->linked_size == common->size + RETTOKEN_COMMON_GROWTH;
  return (struct global){.start = common->address,
                         .size = common->size,
                         .size_with_redzone = grown ? common->linked_size : 0,
                         .name = common->name};
}

static struct range redzone_of(struct global global) {
  return (struct range){global.start + global.size,
                        align_down(global.start + global.size_with_redzone, 8)};
}

static void remember(struct list list) {
  lock_take(&lock);
  if (list_count == list_capacity) {
    size_t old = list_capacity * sizeof list, size = greater(2 * old, 6 * PAGE_BYTES);
    void *grown =
        old ? mremap(lists, old, size, MREMAP_MAYMOVE)
            : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (grown != MAP_FAILED) {
      lists = grown;
      list_capacity = size / sizeof list;
    }
  }
  if (list_count < list_capacity) lists[list_count++] = list;
  lock_release(&lock);
}

static void add(struct list list) {
  struct image image;
  if (!list.count || !image_holding((uintptr_t)list.items, &image)) return;
  struct range span = {UINTPTR_MAX, 0};
  for (size_t i = 0; i < list.count; i++) {
    struct range redzone = redzone_of(item_of(list, i));
    span = (struct range){lesser(span.start, redzone.start), greater(span.end, redzone.end)};
  }
  if (image_set_writable(&image, span, true)) {
    for (size_t i = 0; i < list.count; i++) {
      struct global global = item_of(list, i);
      struct range redzone = redzone_of(global);
      if (redzone.start >= redzone.end || !range_has(image.extent, redzone.start)) continue;
      if (poison_in_band) poison_after(redzone.start, redzone.end, RETTOKEN_GLOBAL);
      if (poison_map) poison_map->set(redzone.start, redzone.end, RETTOKEN_GLOBAL);
      if (image.is_executable && global.size >= LARGE_GLOBAL && large_count < COUNT_OF(large))
        large[large_count++] = (struct range){global.start, redzone.start};
    }
    remember(list);
  }
  image_set_writable(&image, span, false);
}

void globals_add(const struct global *globals, size_t count) {
  add((struct list){globals, count, false});
}

void globals_begin_module(const struct rettoken_module *module) {
  /* Any list that seems to lie in this module was left by an unloaded one at the same address, and
   * is dropped below. */
  struct image image;
  if (!image_holding((uintptr_t)module, &image)) return;
  for (size_t i = 0; image.is_executable && i < image.count; i++) {
    uintptr_t start = image.bias + image.headers[i].p_vaddr;
    if (image.headers[i].p_type == PT_LOAD && (image.headers[i].p_flags & PF_W))
      globals_of_executable = (struct range){start, start + image.headers[i].p_memsz};
  }
  if (poison_map) {
    poison_map->cover(image.extent.start, image.extent.end);
    poison_map->clear(image.extent.start, image.extent.end);
  }
  lock_take(&lock);
  for (size_t i = list_count; i-- > 0;)
    if (range_has(image.extent, (uintptr_t)lists[i].items)) lists[i] = lists[--list_count];
  lock_release(&lock);
  add((struct list){module->commons, module->commons_end - module->commons, true});
}

void globals_end_module(const struct global *globals) {
  struct image image;
  if (poison_map && image_holding((uintptr_t)globals, &image) && !image.is_executable)
    poison_map->clear(image.extent.start, image.extent.end);
}

bool globals_find(uintptr_t address, struct global *found) {
  struct image image;
  if (!image_holding(address, &image)) return false;
  for (size_t i = 0; i < list_count; i++) {
    if (!range_has(image.extent, (uintptr_t)lists[i].items)) continue;
    for (size_t j = 0; j < lists[i].count; j++) {
      *found = item_of(lists[i], j);
      if (address - found->start < found->size_with_redzone) return true;
    }
  }
  return false;
}

bool globals_cover(uintptr_t start, size_t size) {
  for (size_t i = 0; i < large_count; i++)
    if (range_covers(large[i], start, size)) return true;
  return false;
}

void globals_after_fork(void) { lock = (struct lock){LOCK_FREE}; }
