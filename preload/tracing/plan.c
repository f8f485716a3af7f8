#include "tracing/plan.h"

#include "base/process.h"
#include "base/segments.h"
#include "common/text.h"
#include "coverage/map.h"
#include "trace-plan.h"
#include "tracing/branches.h"
#include "tracing/hardware.h"
#include "tracing/patches.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns NULL if there is no plan. */
static const struct plan *map_plan(void) {
  const char *value = process_variable(PLAN_VARIABLE);
  if (!value) return NULL;
  long fd = text_to_number(value);
  long plan = SYS(mmap, 0, SYS(lseek, fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
  if (sys_failed(plan)) sys_fatal("cannot read the loader's plan; unset " PLAN_VARIABLE);
  SYS(close, fd);
  /* Removes the variable, so that child programs do not see it. A shell such as bash defines an
   * unsetenv of its own, so that cannot be used. */
  char **kept = environ;
  for (char **entry = environ; *entry; entry++)
    if (value < *entry || value > *entry + __builtin_strlen(*entry)) *kept++ = *entry;
  *kept = NULL;
  return (const struct plan *)plan;
}

/* A library that the program would open later is opened now, and stays. */
static struct image load(const char *path) {
  void *handle = dlopen(*path ? path : NULL, RTLD_LAZY);
  struct link_map *file;
  struct image image;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &file) != 0 ||
      !image_holding((uintptr_t)file->l_ld, &image))
    sys_fatal("cannot load the library to trace: %s", dlerror());
  return image;
}

void plan_carry_out(void) {
  const struct plan *plan = map_plan();
  if (!plan || (plan->source == COVERAGE_AUTO && coverage_has_counters())) return;
  const struct plan_image *images = (const struct plan_image *)(plan + 1);
  for (const struct plan_image *part = images; part < images + plan->image_count; part++) {
    struct image image = load((const char *)plan + part->path.offset);
    branches_add_code(image_code(&image));
    if (part->counters) patches_apply(plan, part, &image);
  }
  hardware_start(plan);
}
