#include "engines/libfuzzer/library/counters.h"

#include "arch/x86_64/counter_sites.h"
#include "engines/libfuzzer/library/host.h"

#include <stdlib.h>

/* One for each counter. With these libFuzzer prints "cov:", new functions and -print_coverage. */
struct place {
  uintptr_t pc;
  uintptr_t starts_function;
};

void *__libc_calloc(size_t count, size_t size);
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_pcs_init(const struct place *start, const struct place *end);

static void find_places(struct place *places, struct range counters, struct range code) {
  for (struct counter_site site; counter_site_find(code, &site); code.start = site.pc + 1)
    if (range_has(counters, site.counter)) places[site.counter - counters.start].pc = site.pc;
}

/* A function's counters lie together, and the first is that of its entry. */
static void mark_functions(struct place *places, size_t count, uintptr_t pc) {
  uintptr_t current = 0;
  for (struct place *place = places; place < places + count; place++) {
    uintptr_t function = place->pc ? __rettoken_libfuzzer_host.function_entered_by(place->pc) : 0;
    place->starts_function = place == places || (function && function != current);
    place->pc = pc = place->pc ?: pc;
    current = function ?: current;
  }
}

void counters_add(uint8_t *start, uint8_t *end, struct range code) {
  size_t count = end - start;
  struct place *places = __libc_calloc(count, sizeof *places);
  if (!places) abort();
  find_places(places, (struct range){(uintptr_t)start, (uintptr_t)end}, code);
  mark_functions(places, count, code.start);
  __sanitizer_cov_8bit_counters_init(start, end);
  __sanitizer_cov_pcs_init(places, places + count);
}
