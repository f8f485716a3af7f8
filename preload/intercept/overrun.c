#include "intercept/overrun.h"

#include "base/segments.h"
#include "base/unwind.h"
#include "base/window.h"
#include "poison/poison.h"
#include "report/symbols.h"

#include <string.h>

/* How far into the closed page one step of libc's vector loops can reach. */
enum { STRIDE = 256 };

struct search {
  struct range libc;
  bool in_libc, from_interceptor;
};

static bool visit(const struct unwound_frame *frame, void *data) {
  struct search *search = data;
  if (!search->in_libc && !frame->interrupted) return true;
  if (range_has(search->libc, frame->pc)) return search->in_libc = true;
  search->from_interceptor = search->in_libc && symbols_in_runtime(frame->pc);
  return false;
}

static bool libc_faulted_for_interceptor(void) {
  struct search search = {.libc = libc_code()};
  unwind_slowly(visit, &search);
  return search.from_interceptor;
}

bool overrun_terminate(uintptr_t address) {
  for (enum area area = AREA_SMALL; poison_in_band && area <= AREA_LARGE; area++) {
    uintptr_t end = window.open_end[area];
    if (address - end >= STRIDE || end == window.area[area].start || end == window.area[area].end ||
        !libc_faulted_for_interceptor() || !window_open(area, end + PAGE_BYTES))
      continue;
    /* Tokens come first, in case the string starts here. */
    poison_fill(end, end + STRIDE, RETTOKEN_HEAP);
    memset((void *)(end + STRIDE), 0, STRIDE);
    return true;
  }
  return false;
}
