#include "campaign/kept.h"

#include "base/campaign.h"
#include "campaign/store.h"
#include "common/hash.h"
#include "server/input.h"
#include "server/shared.h"
#include "server/verdict.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

enum { MOST_FILES = 1024 };

static struct {
  uint64_t build;
  char folder[PATH_MAX];
} kept;

void kept_prepare(void) {
  struct text folder = text_on(kept.folder, sizeof kept.folder);
  if (store_add_folder(&folder, "reports")) kept.build = store_build_hash();
}

bool kept_is_wanted(void) { return campaign.instance[0]; }

/* NULL unless the frame counts. */
static const struct link_map *module_of(uintptr_t pc) {
  static const char *const system[] = {"libminshadow.so", "libc.so", "libstdc++.so", "libgcc_s.so",
                                       "libubsan.so"};
  struct dl_find_object found;
  if (_dl_find_object((void *)pc, &found) != 0) return NULL;
  const char *name = text_file_name(found.dlfo_link_map->l_name);
  for (size_t i = 0; i < COUNT_OF(system); i++)
    if (text_starts_with(name, system[i])) return NULL;
  return found.dlfo_link_map;
}

bool kept_counts_frame(uintptr_t pc) { return module_of(pc) != NULL; }

/* Instances load their files at different addresses, so a frame is a file's name and an offset. */
static uint64_t key_of(const char *kind, const uintptr_t *pcs, size_t count) {
  uint64_t key = hash_add(kept.build, kind, strlen(kind));
  for (size_t i = 0, counted = 0; i < count && counted < KEPT_KEY_FRAMES; i++) {
    const struct link_map *module = module_of(pcs[i]);
    if (!module) continue;
    const char *name = text_file_name(module->l_name);
    uintptr_t offset = pcs[i] - module->l_addr;
    key = hash_add(hash_add(key, name, strlen(name)), &offset, sizeof offset);
    counted++;
  }
  return key;
}

struct name {
  char text[sizeof "0123456789abcdef.input"];
};

static struct name name_of(uint64_t key, const char *ending) {
  struct name name;
  struct text text = text_on(name.text, sizeof name.text);
  text_add(&text, "%016lx.%s", key, ending);
  return name;
}

static uint64_t own_key;

bool kept_is_new(const char *kind, const uintptr_t *pcs, size_t count) {
  if (!kept_is_wanted()) return false;
  if (!kept.folder[0]) kept_prepare();
  uint64_t key = key_of(kind, pcs, count);
  if (store_has(kept.folder, name_of(key, "txt").text)) return false;
  own_key = key;
  return true;
}

bool kept_has_input(const char *kind, const uintptr_t *pcs, size_t count) {
  return kept.folder[0] && store_has(kept.folder, name_of(key_of(kind, pcs, count), "input").text);
}

/* Only an input in shared memory is known, since the run may have changed or removed the file. */
static long save_files(const char *report) {
  if (verdict_is_part_of_run() && shared->shared_input)
    store_save(kept.folder, name_of(own_key, "input").text, input_contents());
  return store_save(kept.folder, name_of(own_key, "txt").text,
                    (struct range){(uintptr_t)report, (uintptr_t)report + strlen(report)});
}

void kept_save(const char *report) {
  /* The run may have used up its descriptors, and it will read no more input. */
  long spare = SYS(dup, 0);
  SYS(close, spare == -EMFILE ? 0 : spare);
  if (store_count_files(kept.folder) >= MOST_FILES) {
    message_warn("%s is full, so new crashes are saved without a report; run `rettoken triage`, "
                 "then empty it",
                 kept.folder);
    return;
  }
  long error = save_files(report);
  if (error)
    message_warn("cannot write to %s (error %ld), so crashes are saved without a report; check its "
                 "permissions and its disk",
                 kept.folder, -error);
}
