#include "poison/thread_locals.h"

#include "base/lock.h"
#include "base/message.h"
#include "base/segments.h"
#include "base/thread.h"

enum { MOST_MODULES = 128 };

/* The modules that have such variables, by the number that the dynamic loader has given their
 * thread-local storage. A thread that uses a module may read its entry without the lock. */
static struct module {
  const struct rettoken_padded *list, *end;
  unsigned late; /* thread_locals_late_modules once it was loaded, if it counts there; or 0 */
} modules[MOST_MODULES];
static size_t id_limit;
static struct lock lock;

unsigned thread_locals_late_modules;

/* What `late` was for each module when this thread last poisoned it, in its low bits. */
static THREAD_LOCAL uint16_t caught_up[MOST_MODULES];

/* A library's locator goes through __tls_get_addr, which may allocate the thread's storage. */
static struct global locate(const struct rettoken_padded *item) {
  uintptr_t (*locator)(void) = (uintptr_t(*)(void))((uintptr_t)item + item->offset);
  return global_from_padded(item, locator());
}

static void for_each_redzone(size_t id, void (*visit)(struct range)) {
  caught_up[id] = modules[id].late;
  for (const struct rettoken_padded *item = modules[id].list; item < modules[id].end; item++) {
    if (!item->is_thread_local) continue;
    struct global global = locate(item);
    visit((struct range){global.start - item->left, global.start});
    visit((struct range){global.start + global.size, global.start + global.size_with_redzone});
  }
}

static void poison(struct range redzone) {
  if (poison_map) poison_map->cover(redzone.start, redzone.end);
  globals_poison(redzone);
}

static void unpoison(struct range redzone) {
  poison_clear(align_up(redzone.start, 8), redzone.end, RETTOKEN_GLOBAL, RETTOKEN_GLOBAL);
  if (poison_map) poison_map->clear(redzone.start, redzone.end);
}

static void for_each_module(void (*visit)(struct range)) {
  if (!id_limit) return;
  lock_take(&lock);
  for (size_t id = 0; id < id_limit; id++) for_each_redzone(id, visit);
  lock_release(&lock);
}

void thread_locals_add(const struct rettoken_padded *list, const struct rettoken_padded *end) {
  while (list < end && !list->is_thread_local) list++;
  struct image image;
  if (list == end || !image_holding((uintptr_t)list, &image)) return;
  size_t id = image.tls_module_id;
  if (id >= MOST_MODULES) {
    message_warn("thread-local variables get redzones only in the first %d libraries that have any",
                 MOST_MODULES - 1);
    return;
  }
  lock_take(&lock);
  modules[id] =
      (struct module){list, end, thread_count_others() ? ++thread_locals_late_modules : 0};
  id_limit = greater(id_limit, id + 1);
  for_each_redzone(id, poison);
  lock_release(&lock);
}

void thread_locals_remove(const struct rettoken_padded *end) {
  lock_take(&lock);
  for (size_t id = 0; id < id_limit; id++) {
    if (modules[id].end != end) continue;
    if (poison_map) for_each_redzone(id, unpoison);
    modules[id] = (struct module){0};
  }
  lock_release(&lock);
}

void thread_locals_begin_thread(void) { for_each_module(poison); }
void thread_locals_end_thread(void) { for_each_module(unpoison); }

void thread_locals_catch_up(size_t id) {
  if (id >= MOST_MODULES || !modules[id].late || caught_up[id] == (uint16_t)modules[id].late)
    return;
  /* Only a thread that the runtime has started, or the main one, is known to clean up. */
  if (this_thread.stack.end) for_each_redzone(id, poison);
}

bool thread_locals_find(uintptr_t address, struct global *found) {
  for (size_t id = 0; id < id_limit; id++) {
    for (const struct rettoken_padded *item = modules[id].list; item < modules[id].end; item++) {
      if (!item->is_thread_local) continue;
      *found = locate(item);
      if (address - (found->start - item->left) >= item->left + found->size_with_redzone) continue;
      global_add_place(found);
      return true;
    }
  }
  return false;
}

void thread_locals_after_fork(void) { lock = (struct lock){LOCK_FREE}; }
