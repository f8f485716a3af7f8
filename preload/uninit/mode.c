#include "uninit/mode.h"

#include "base/real.h"
#include "base/unwind.h"
#include "heap/fill.h"
#include "poison/stack.h"
#include "uninit/memcheck.h"

#include <valgrind/valgrind.h>

void uninit_start(void) {
  if (!(process.hits = sys_map(sizeof *process.hits, true))) sys_fatal("no memory for suspects");
  if (process.fuzzed) unwind_share_rules();
  process.under_memcheck = RUNNING_ON_VALGRIND;
  fill_start();
  process.fills = true;
}

/* Under Memcheck the checks of every module are turned off. Modules in other modes may be loaded
 * before the first one in this mode, so they wait in `earlier` until that comes. */
void uninit_add_module(struct rettoken_module *module) {
  static struct rettoken_module *earlier[256];
  static size_t earlier_count;
  module->fill = options.malloc_fill_byte;
  if (!RUNNING_ON_VALGRIND) return;
  if (earlier_count < COUNT_OF(earlier)) earlier[earlier_count++] = module;
  while (process.fills && earlier_count) memcheck_stop_checks(earlier[--earlier_count]);
}

ENTRY(void, __rettoken_fill_frame, const struct rettoken_frame_header *header) {
  const struct rettoken_frame *frame = header->frame;
  for (const struct rettoken_variable *variable = variables_of(frame);
       variable < variables_of(frame) + frame->count; variable++)
    stack_fill((uintptr_t)header + variable->offset, variable->size);
}
