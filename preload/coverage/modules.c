#include "coverage/modules.h"

#include "base/segments.h"
#include "base/sys.h"

#include <string.h>

static const struct rettoken_module *first_items[64];
struct modules modules = {first_items, 0, COUNT_OF(first_items)};

static void grow(void) {
  enum { GROWTH = 8 };
  const size_t bytes = modules.room * sizeof(void *);
  void *larger = sys_map(GROWTH * bytes, false);
  if (!larger) sys_fatal("no memory to list the libraries that have coverage");
  memcpy(larger, (const void *)modules.items, bytes);
  __atomic_store_n(&modules.items, (const struct rettoken_module **)larger, __ATOMIC_RELEASE);
  modules.room *= GROWTH;
}

void modules_add(const struct rettoken_module *module) {
  for (size_t i = 0; i < modules.count; i++)
    if (modules.items[i] == module) return;
  if (modules.count == modules.room) grow();
  modules.items[modules.count] = module;
  __atomic_store_n(&modules.count, modules.count + 1, __ATOMIC_RELEASE);
}

/* The modules of tracing/ lie in the runtime's own
 * memory, and stay. */
bool module_is_loaded(const struct rettoken_module *module) {
  struct image image;
  if (!image_holding((uintptr_t)module, &image)) return false;
  if (range_has(image.extent, (uintptr_t)&modules)) return true;
  return sys_readable((uintptr_t)module) && sys_readable((uintptr_t)(module + 1) - 1) &&
         range_has(image.extent, (uintptr_t)module->edges) && module->edges != module->edges_end &&
         range_has(image.extent, (uintptr_t)module->after_edges);
}
