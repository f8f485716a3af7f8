#include "campaign/suspects.h"

#include "arch/x86_64/bytes.h"
#include "base/campaign.h"
#include "base/zone.h"
#include "campaign/store.h"
#include "common/hash.h"
#include "common/options.h"
#include "common/text.h"
#include "coverage/map.h"
#include "rettoken-abi.h"
#include "server/input.h"
#include "server/shared.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>

enum { SLOTS = 1 << 14, EDGE_WORDS = 512, LONGEST_SEARCH = 64 };

/* A suspect is saved again, as a new try, whenever a run reaches it by new edges. The likelier it
 * is to be chance or harmless, the fewer tries it gets. */
enum grade { DOUBTFUL, PASSED, POSSIBLE, STRONG };
static const uint32_t most_tries[] = {4, 16, 256, UINT32_MAX};

/* The suspects that any instance has seen: a hash table in a sparse file. Strong ones have a half
 * to themselves, so that matches by chance cannot crowd them out. */
static struct set {
  struct slot {
    uint64_t key;
    uint32_t tries;
  } slots[2 * SLOTS];
  uint64_t edges[2 * SLOTS][EDGE_WORDS];
} * set;

static char folder[PATH_MAX];

void suspects_find_folder(void) {
  struct text text = text_on(folder, sizeof folder);
  if (options.suspects[0])
    campaign_add_absolute(&text, options.suspects);
  else
    store_add_folder(&text, "suspects");
}

static void fail_to_write(long error) {
  sys_fatal("cannot write suspects to %s (error %ld); name another folder with suspects=DIR in "
            "RETTOKEN_OPTIONS",
            folder, -error);
}

void suspects_open(size_t map_size) {
  if (!process.fills || !folder[0]) return;
  if (!input_prepare_contents())
    sys_fatal("mode uninit saves inputs, but cannot tell which file is the input; name it with "
              "input=FILE in RETTOKEN_OPTIONS");
  char path[PATH_MAX];
  struct text text = text_on(path, sizeof path);
  text_add(&text, "%s/.seen-%08lx", folder,
           hash_add(store_build_hash(), &map_size, sizeof map_size) >> 32);
  SYS(mkdir, folder, 0777);
  long fd = SYS(open, path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  long start = fd < 0 ? fd
                      : SYS(ftruncate, fd, sizeof *set)
                            ?: zone_map_file(ZONE_RUNTIME, fd, sizeof *set);
  if (sys_failed(start)) fail_to_write(start);
  SYS(close, fd);
  SYS(madvise, start, sizeof *set, MADV_RANDOM);
  set = (struct set *)start;
}

static unsigned longest_stretch(struct range input) {
  const uint8_t *byte = (const uint8_t *)input.start, *end = (const uint8_t *)input.end;
  unsigned longest = 0;
  for (unsigned stretch = 0; byte < end; byte++) {
    while (!stretch && byte + BYTES_AT_ONCE < end &&
           !bytes_equal_to(byte, options.malloc_fill_byte))
      byte += BYTES_AT_ONCE;
    stretch = *byte == options.malloc_fill_byte ? stretch + 1 : 0;
    longest = greater(longest, stretch);
  }
  return longest;
}

/* `in_input` is the longest stretch that the input itself could have supplied. */
static enum grade grade_of(const struct hit *hit, unsigned in_input) {
  if (hit->kind == RETTOKEN_SEEN_UNSET) return STRONG;
  if (hit->kind == RETTOKEN_SEEN_PASSED) return hit->stretch > in_input ? PASSED : DOUBTFUL;
  if (hit->stretch > greater(in_input, 1)) return STRONG;
  if (hit->kind == RETTOKEN_SEEN_BITS) return POSSIBLE;
  return hit->kind == RETTOKEN_SEEN_BYTE && !in_input ? POSSIBLE : DOUBTFUL;
}

/* NULL if its part of the table is full. */
static struct slot *slot_of(const struct hit *hit, enum grade grade) {
  uint64_t key = (((uint64_t)hit->site << 32 | hit->context) + grade) ?: 1;
  size_t first = key * 0x9e3779b97f4a7c15 >> 40;
  for (size_t i = first; i < first + LONGEST_SEARCH; i++) {
    struct slot *slot = &set->slots[(grade == STRONG) * SLOTS + i % SLOTS];
    uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_RELAXED);
    if (!found)
      __atomic_compare_exchange_n(&slot->key, &found, key, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED);
    if (!found || found == key) return slot;
  }
  return NULL;
}

static bool has_new_edges(const uint64_t *known, const uint64_t *edges, size_t words) {
  uint64_t fresh = 0;
  for (size_t i = 0; i < words; i++) fresh |= edges[i] & ~known[i];
  return fresh;
}

/* Returns the number of this try, or -1 if it is not due. */
static long claim_try(struct slot *slot, const uint64_t *edges, size_t words) {
  uint64_t *known = set->edges[slot - set->slots];
  if (slot->tries && !has_new_edges(known, edges, words)) return -1;
  for (size_t i = 0; i < words; i++)
    if (edges[i]) __atomic_fetch_or(&known[i], edges[i], __ATOMIC_RELAXED);
  return __atomic_fetch_add(&slot->tries, 1, __ATOMIC_RELAXED);
}

/* An earlier build's files are kept, since nobody may have looked at them yet. */
static void save(struct range input, const struct hit *hit, long try, const char *ending) {
  char name[64];
  do {
    struct text text = text_on(name, sizeof name);
    text_add(&text, "%08x-%08x-%ld.%s", hit->site, hit->context, try++, ending);
  } while (store_has(folder, name));
  long error = store_save(folder, name, input);
  if (error) fail_to_write(error);
  shared->counts.suspects++;
}

/* Saves the input for each suspect that is due. Memcheck judges a strong suspect's whole run, so
 * one such file does for all the others of that run. */
static void judge_run(const struct hit *hits, size_t count) {
  struct range input = input_contents();
  unsigned in_input = longest_stretch(input);
  uint64_t edges[EDGE_WORDS];
  size_t words = 0, best = count;
  long tries[MOST_HITS];
  for (size_t i = 0; i < count; i++) {
    enum grade grade = grade_of(&hits[i], in_input);
    struct slot *slot = slot_of(&hits[i], grade);
    tries[i] = -1;
    if (!slot || slot->tries >= most_tries[grade]) continue;
    if (!words) words = coverage_edge_bits(edges, EDGE_WORDS);
    tries[i] = claim_try(slot, edges, words);
    if (grade == STRONG && tries[i] >= 0 && (best == count || tries[i] < tries[best])) best = i;
  }
  if (best < count) save(input, &hits[best], tries[best], "strong");
  for (size_t i = 0; best == count && i < count; i++)
    if (tries[i] >= 0) save(input, &hits[i], tries[i], "weak");
}

void suspects_end_run(void) {
  struct hits *hits = process.hits;
  if (LIKELY(!set) || !hits->count) return;
  judge_run(hits->items, lesser(hits->count, MOST_HITS));
  hits->count = 0;
  hits->run++;
}
