#include "coverage/modules.h"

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
