/* The program's own mappings are left out. They may be of a device, or of a file that ends early,
 * and then the loop itself must be the first to touch them. */
#include "poison/loop_areas.h"

#include "arch/x86_64/clean_range.h"
#include "arch/x86_64/cpu.h"
#include "base/segments.h"
#include "base/window.h"
#include "poison/fake_frames.h"

enum { IN_WINDOW, IN_FAKE_FRAMES, IN_EXECUTABLE };

struct range clean_range_areas[3];

void loop_areas_add_module(const struct rettoken_module *module) {
  if (!cpu_has_avx2) return;
  clean_range_areas[IN_WINDOW] = (struct range){window.stack.start, window.heap.end};
  clean_range_areas[IN_FAKE_FRAMES] = fake_frames_own_area();
  struct image image;
  if (!clean_range_areas[IN_EXECUTABLE].end && image_holding((uintptr_t)module, &image) &&
      image.is_executable)
    clean_range_areas[IN_EXECUTABLE] = image.extent;
}
