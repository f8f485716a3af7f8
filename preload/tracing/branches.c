#include "tracing/branches.h"

#include "coverage/map.h"
#include "trace-plan.h"

enum { HASHED_BYTES = 64 << 10 };

static struct range traced[PLAN_MOST_IMAGES];
static size_t traced_count;
static uint8_t *hashed;

void branches_add_code(struct range code) { traced[traced_count++] = code; }

void branches_add_counters(struct range counters, struct range words) {
  static struct rettoken_module modules[PLAN_MOST_IMAGES];
  static size_t count;
  modules[count] = (struct rettoken_module){
      .edges = (uint8_t *)counters.start,
      .edges_end = (uint8_t *)counters.end,
      .after_edges = (uint8_t *)align_up(counters.end, PAGE_BYTES),
      .words = (const uint8_t *)words.start,
      .words_end = (const uint8_t *)words.end,
  };
  coverage_add_module(&modules[count++]);
}

void branches_expect_addresses(void) {
  if (!(hashed = sys_map(HASHED_BYTES, false))) sys_fatal("no memory for the coverage map");
  branches_add_counters((struct range){(uintptr_t)hashed, (uintptr_t)hashed + HASHED_BYTES},
                        (struct range){0, 0});
}

/* An address's offset in the traced code, as if the code of all files were laid end to end. False
 * if it lies in none. */
static bool offset_of(uintptr_t address, uintptr_t *offset) {
  *offset = 0;
  for (const struct range *code = traced; code < traced + traced_count; code++) {
    bool inside = range_has(*code, address);
    *offset += (inside ? address : code->end) - code->start;
    if (inside) return true;
  }
  return false;
}

bool branches_is_traced(uintptr_t address) { return offset_of(address, &(uintptr_t){0}); }

void branches_count(uintptr_t source, uintptr_t target) {
  if (!offset_of(source, &source) || !offset_of(target, &target)) return;
  uint8_t *counter = &hashed[((source >> 1) ^ target) % HASHED_BYTES];
  *counter += *counter < RETTOKEN_COUNTER_LIMIT;
}
