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
  const struct suspect_case *a = first, *b = second;
  return order(a->content, b->content);
}

bool case_has_site(const struct suspect_case *item, uint32_t site) {
  for (size_t i = 0; i < item->site_count; i++)
    if (item->sites[i] == site) return true;
  return false;
}

void case_add_site(struct suspect_case *item, uint32_t site) {
  if (case_has_site(item, site)) return;
  item->sites = checked(reallocarray(item->sites, item->site_count + 1, sizeof site));
  item->sites[item->site_count++] = site;
}

/* A file that cannot be read is a case of its own, and its replay says why. */
static struct suspect_case *case_for(struct cases *cases, const char *input, unsigned long try) {
  struct suspect_case wanted = {.content = HASH_START, .try = try, .native_status = STATUS_UNKNOWN};
  struct stat file = {0};
  if (stat(input, &file) != 0 || !S_ISREG(file.st_mode) || !file_hash(input, &wanted.content))
    wanted.content = hash_text(0, input);
  struct suspect_case **known = tfind(&wanted, &cases->by_content, by_content);
  if (known) return *known;
  struct suspect_case *item = checked(malloc(sizeof *item));
  *item = wanted;
  item->input = checked(strdup(input));
  item->size = file.st_size;
  checked(tsearch(item, &cases->by_content, by_content));
  cases->items = checked(reallocarray(cases->items, cases->count + 1, sizeof(void *)));
  return cases->items[cases->count++] = item;
}

struct suspect_case *cases_add(struct cases *cases, const char *input) {
  struct suspect_name name;
  bool named = suspect_name_parse(input, &name);
  struct suspect_case *item = case_for(cases, input, named ? name.try : 0);
  item->unnamed |= !named;
  if (!named) return item;
  case_add_site(item, name.site);
  item->strong |= name.strong;
  if (name.try < item->try) item->try = name.try;
  return item;
}

static uint32_t site_of(const struct suspect_case *item) {
  return item->site_count ? *item->sites : 0;
}

static int order_within_turn(const struct suspect_case *a, const struct suspect_case *b) {
  return order(b->strong, a->strong) ?: order(a->size, b->size) ?: strcmp(a->input, b->input);
}

static int by_site(const void *first, const void *second) {
  const struct suspect_case *a = *(void *const *)first, *b = *(void *const *)second;
  return order(site_of(a), site_of(b)) ?: order(a->try, b->try) ?: order_within_turn(a, b);
}

static int by_urgency(const void *first, const void *second) {
  const struct suspect_case *a = *(void *const *)first, *b = *(void *const *)second;
  return order(a->try, b->try) ?: order(a->turn, b->turn) ?: order_within_turn(a, b);
}

void cases_sort(struct cases *cases) {
  struct suspect_case **items = cases->items;
  qsort(items, cases->count, sizeof(void *), by_site);
  for (size_t i = 1; i < cases->count; i++)
    if (site_of(items[i]) == site_of(items[i - 1]))
      items[i]->turn = items[i - 1]->turn + (items[i - 1]->state == CASE_OPEN);
  qsort(items, cases->count, sizeof(void *), by_urgency);
}

size_t cases_count(const struct cases *cases, enum case_state state) {
  size_t count = 0;
  for (size_t i = 0; i < cases->count; i++) count += cases->items[i]->state == state;
  return count;
}

static bool share_doubt(const struct suspect_case *a, const struct suspect_case *b) {
  return site_of(a) == site_of(b) && strcmp(a->reason, b->reason) == 0;
}

struct doubts cases_doubts(const struct cases *cases) {
  struct doubts doubts = {.items = checked(calloc(cases->count + 1, sizeof(struct doubt)))};
  for (size_t i = 0; i < cases->count; i++) {
    const struct suspect_case *item = cases->items[i];
    if (item->state != CASE_UNCONFIRMED) continue;
    struct doubt *doubt = doubts.items;
    while (doubt->first && !share_doubt(doubt->first, item)) doubt++;
    if (!doubt->count++) {
      doubt->first = item;
      doubts.count++;
    }
  }
  return doubts;
}
