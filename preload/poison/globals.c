#include "poison/globals.h"

#include "base/lock.h"
#include "base/segments.h"
#include "poison/thread_locals.h"

#include <string.h>
#include <sys/mman.h>

enum { LARGE_GLOBAL = 16 << 10 };

/* One unit's globals, or one module's common symbols or padded variables. */
struct list {
  const void *items;
  size_t count;
  enum { LIST_GLOBALS, LIST_COMMONS, LIST_PADDED } kind;
};

struct range globals_of_executable;

static struct lock lock;
static struct list *lists; /* under the lock */
static size_t list_count, list_capacity;
static struct range large[64]; /* written only while the executable starts */
static size_t large_count;

struct global global_from_padded(const struct rettoken_padded *item, uintptr_t start) {
  return (struct global){.start = start,
                         .size = item->size,
                         .size_with_redzone = item->size + item->right,
                         .name = (const char *)&item->name + item->name};
}

void global_add_place(struct global *global) {
  global->unit = global->name + strlen(global->name) + 1;
}

/* NULL for an item of another kind, and for one that has no fixed address. */
static const struct rettoken_padded *padded_of(struct list list, size_t index) {
  const struct rettoken_padded *item = (const struct rettoken_padded *)list.items + index;
  return list.kind == LIST_PADDED && item->size && !item->is_thread_local ? item : NULL;
}

static struct global item_of(struct list list, size_t index) {
  if (list.kind == LIST_GLOBALS) return ((const struct global *)list.items)[index];
  if (list.kind == LIST_PADDED) {
    const struct rettoken_padded *item = padded_of(list, index);
    return item ? global_from_padded(item, (uintptr_t)item + item->offset) : (struct global){0};
  }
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

static struct range left_redzone_of(struct list list, size_t index) {
  const struct rettoken_padded *item = padded_of(list, index);
  uintptr_t start = item ? (uintptr_t)item + item->offset : 0;
  return (struct range){item ? start - item->left : 0, start};
}

void globals_poison(struct range redzone) {
  if (poison_in_band) poison_after(redzone.start, redzone.end, RETTOKEN_GLOBAL);
  if (poison_map) poison_map->set(redzone.start, redzone.end, RETTOKEN_GLOBAL);
}

static struct range joined(struct range span, struct range part) {
  if (part.start >= part.end) return span;
  return (struct range){lesser(span.start, part.start), greater(span.end, part.end)};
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
  for (size_t i = 0; i < list.count; i++)
    span = joined(joined(span, left_redzone_of(list, i)), redzone_of(item_of(list, i)));
  if (image_set_writable(&image, span, true)) {
    for (size_t i = 0; i < list.count; i++) {
      struct global global = item_of(list, i);
      struct range redzone = redzone_of(global), left = left_redzone_of(list, i);
      if (range_has(image.extent, left.start) && left.end) globals_poison(left);
      if (redzone.start >= redzone.end || !range_has(image.extent, redzone.start)) continue;
      globals_poison(redzone);
      if (image.is_executable && global.size >= LARGE_GLOBAL && large_count < COUNT_OF(large))
        large[large_count++] = (struct range){global.start, redzone.start};
    }
    remember(list);
  }
  image_set_writable(&image, span, false);
}

void globals_add(const struct global *globals, size_t count) {
  add((struct list){globals, count, LIST_GLOBALS});
}

void globals_add_padded(const struct rettoken_padded *list, const struct rettoken_padded *end) {
  add((struct list){list, end - list, LIST_PADDED});
  thread_locals_add(list, end);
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
  add((struct list){module->commons, module->commons_end - module->commons, LIST_COMMONS});
}

void globals_end_module(const void *list) {
  struct image image;
  if (poison_map && image_holding((uintptr_t)list, &image) && !image.is_executable)
    poison_map->clear(image.extent.start, image.extent.end);
}

bool globals_find(uintptr_t address, struct global *found) {
  struct image image;
  if (!image_holding(address, &image)) return thread_locals_find(address, found);
  for (size_t i = 0; i < list_count; i++) {
    if (!range_has(image.extent, (uintptr_t)lists[i].items)) continue;
    for (size_t j = 0; j < lists[i].count; j++) {
      *found = item_of(lists[i], j);
      if (address - found->start >= found->size_with_redzone &&
          !range_has(left_redzone_of(lists[i], j), address))
        continue;
      if (lists[i].kind == LIST_PADDED) global_add_place(found);
      return true;
    }
  }
  return false;
}

bool globals_cover(uintptr_t start, size_t size) {
  for (size_t i = 0; i < large_count; i++)
    if (range_covers(large[i], start, size)) return true;
  return false;
}

void globals_after_fork(void) {
  lock = (struct lock){LOCK_FREE};
  thread_locals_after_fork();
}
