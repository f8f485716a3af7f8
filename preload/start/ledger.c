#include "start/ledger.h"

#include "base/campaign.h"
#include "base/process.h"
#include "base/sys.h"
#include "base/zone.h"
#include "common/text.h"
#include "line-tables.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

static struct ledger *ledger;

static void find_path(const struct rettoken_module *module, char *path, size_t room) {
  struct dl_find_object file;
  struct text text = text_on(path, room);
  if (_dl_find_object((void *)module, &file) == 0 && *file.dlfo_link_map->l_name)
    campaign_add_absolute(&text, file.dlfo_link_map->l_name);
  else
    SYS(readlink, "/proc/self/exe", path, room - 1);
}

/* The module's entry, which an earlier run may have made. Two processes may each make one at the
 * same time, and both then count. NULL if the ledger is full. */
static const struct ledger_entry *entry_for(const struct rettoken_module *module, size_t size) {
  char path[sizeof ledger->entries->path] = "";
  find_path(module, path, sizeof path);
  size_t count = lesser(__atomic_load_n(&ledger->count, __ATOMIC_SEQ_CST), LEDGER_MODULES);
  struct ledger_entry *entry = ledger->entries;
  for (; entry < ledger->entries + count; entry++)
    if (entry->size == size && memcmp(entry->path, path, sizeof path) == 0) return entry;

  size_t room = align_up(size, PAGE_BYTES);
  size_t index = __atomic_fetch_add(&ledger->count, 1, __ATOMIC_SEQ_CST);
  size_t offset = sizeof *ledger + __atomic_fetch_add(&ledger->used, room, __ATOMIC_SEQ_CST);
  if (index >= LEDGER_MODULES || offset + room > LEDGER_BYTES) {
    __atomic_store_n(&ledger->count, LEDGER_MODULES + 1, __ATOMIC_SEQ_CST);
    return NULL;
  }
  entry = &ledger->entries[index];
  entry->offset = offset;
  memcpy(entry->path, path, sizeof path);
  __atomic_store_n(&entry->size, size, __ATOMIC_SEQ_CST);
  return entry;
}

bool ledger_add_module(const struct rettoken_module *module) {
  const char *id = process.fuzzed ? process_variable(LEDGER_VARIABLE) : NULL;
  if (!ledger && !id) return false;
  if (!ledger) {
    long start = zone_map_segment(ZONE_FUZZER, text_to_number(id), LEDGER_BYTES);
    if (sys_failed(start)) sys_fatal("cannot attach the counters of `rettoken cover`");
    ledger = (struct ledger *)start;
  }
  size_t size = module->edges_end - module->edges;
  const struct ledger_entry *entry = size ? entry_for(module, size) : NULL;
  /* The loader checks that the counters have their pages to themselves. */
  if (entry && sys_failed(SYS(mremap, (char *)ledger + entry->offset, 0, align_up(size, PAGE_BYTES),
                              MREMAP_MAYMOVE | MREMAP_FIXED, module->edges)))
    sys_fatal("cannot map the counters of `rettoken cover` over the program's");
  return true;
}
