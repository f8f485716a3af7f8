#include "findings/suspect_inputs.h"

#include "findings/suspects.h"
#include "util/child.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/util.h"

#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

static int order(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_content(const void *first, const void *second) {
  const struct suspect_input *a = first, *b = second;
  return order(a->content, b->content);
}

bool suspect_input_has_site(const struct suspect_input *item, uint32_t site) {
  for (size_t i = 0; i < item->site_count; i++)
    if (item->sites[i] == site) return true;
  return false;
}

void suspect_input_add_site(struct suspect_input *item, uint32_t site) {
  if (suspect_input_has_site(item, site)) return;
  item->sites = checked(reallocarray(item->sites, item->site_count + 1, sizeof site));
  item->sites[item->site_count++] = site;
}

/* Finds or adds the entry for a file's content. An unreadable file gets an entry of its own, so
 * that its replay can say what is wrong with it. */
static struct suspect_input *item_for(struct suspect_inputs *suspect_inputs, const char *input,
                                      unsigned long try) {
  struct suspect_input wanted = {
      .content = HASH_START, .try = try, .native_status = STATUS_UNKNOWN};
  struct stat file = {0};
  if (stat(input, &file) != 0 || !S_ISREG(file.st_mode) || !file_hash(input, &wanted.content))
    wanted.content = hash_text(0, input);
  struct suspect_input **known = tfind(&wanted, &suspect_inputs->by_content, by_content);
  if (known) return *known;
  struct suspect_input *item = checked(malloc(sizeof *item));
  *item = wanted;
  item->input = checked(strdup(input));
  item->size = file.st_size;
  checked(tsearch(item, &suspect_inputs->by_content, by_content));
  suspect_inputs->items =
      checked(reallocarray(suspect_inputs->items, suspect_inputs->count + 1, sizeof(void *)));
  return suspect_inputs->items[suspect_inputs->count++] = item;
}

struct suspect_input *suspect_inputs_add(struct suspect_inputs *suspect_inputs, const char *input) {
  struct suspect_name name;
  bool named = suspect_name_parse(input, &name);
  struct suspect_input *item = item_for(suspect_inputs, input, named ? name.try : 0);
  item->unnamed |= !named;
  if (!named) return item;
  suspect_input_add_site(item, name.site);
  item->strong |= name.strong;
  if (name.try < item->try) item->try = name.try;
  return item;
}

static uint32_t site_of(const struct suspect_input *item) {
  return item->site_count ? *item->sites : 0;
}

static int order_within_round(const struct suspect_input *a, const struct suspect_input *b) {
  return order(b->strong, a->strong) ?: order(a->size, b->size) ?: strcmp(a->input, b->input);
}

static int by_site(const void *first, const void *second) {
  const struct suspect_input *a = *(void *const *)first, *b = *(void *const *)second;
  return order(site_of(a), site_of(b)) ?: order(a->try, b->try) ?: order_within_round(a, b);
}

static int by_urgency(const void *first, const void *second) {
  const struct suspect_input *a = *(void *const *)first, *b = *(void *const *)second;
  return order(a->try, b->try) ?: order(a->round, b->round) ?: order_within_round(a, b);
}

void suspect_inputs_sort(struct suspect_inputs *suspect_inputs) {
  struct suspect_input **items = suspect_inputs->items;
  qsort(items, suspect_inputs->count, sizeof(void *), by_site);
  for (size_t i = 1; i < suspect_inputs->count; i++)
    if (site_of(items[i]) == site_of(items[i - 1]))
      items[i]->round = items[i - 1]->round + (items[i - 1]->state == SUSPECT_OPEN);
  qsort(items, suspect_inputs->count, sizeof(void *), by_urgency);
}

size_t suspect_inputs_count(const struct suspect_inputs *suspect_inputs, enum suspect_state state) {
  size_t count = 0;
  for (size_t i = 0; i < suspect_inputs->count; i++)
    count += suspect_inputs->items[i]->state == state;
  return count;
}

static bool share_group(const struct suspect_input *a, const struct suspect_input *b) {
  return site_of(a) == site_of(b) && strcmp(a->reason, b->reason) == 0;
}

struct unconfirmed_groups suspect_inputs_unconfirmed(const struct suspect_inputs *suspect_inputs) {
  struct unconfirmed_groups unconfirmed = {
      .items = checked(calloc(suspect_inputs->count + 1, sizeof(struct unconfirmed_group)))};
  for (size_t i = 0; i < suspect_inputs->count; i++) {
    const struct suspect_input *item = suspect_inputs->items[i];
    if (item->state != SUSPECT_UNCONFIRMED) continue;
    struct unconfirmed_group *group = unconfirmed.items;
    while (group->first && !share_group(group->first, item)) group++;
    if (!group->count++) {
      group->first = item;
      unconfirmed.count++;
    }
  }
  return unconfirmed;
}
