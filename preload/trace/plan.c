#include "trace/plan.h"

#include "base/process.h"
#include "base/segments.h"
#include "server/server.h"
#include "trace-plan.h"
#include "trace/branches.h"
#include "trace/hardware.h"
#include "trace/patches.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns NULL if there is no plan. */
static const struct plan *map_plan(void) {
  const char *digit = process_variable(PLAN_VARIABLE);
  if (!digit) return NULL;
  int fd = 0;
  while (*digit) fd = fd * 10 + *digit++ - '0';
  long plan = SYS(mmap, 0, SYS(lseek, fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
  if (sys_failed(plan)) sys_fatal("cannot read the loader's plan; unset " PLAN_VARIABLE);
  SYS(close, fd);
  /* Not unsetenv, which a shell defines for itself. */
  char **kept = environ;
  for (char **entry = environ; *entry; entry++)
    if (digit < *entry || digit > *entry + __builtin_strlen(*entry)) *kept++ = *entry;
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

static struct range code_of(const struct image *image) {
  struct range code = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) *header = image->headers; header < image->headers + image->count;
       header++) {
    if (header->p_type != PT_LOAD || !(header->p_flags & PF_X)) continue;
    code.start = lesser(code.start, image->bias + header->p_vaddr);
    code.end = greater(code.end, image->bias + header->p_vaddr + header->p_memsz);
  }
  return code.end ? code : (struct range){0, 0};
}

void plan_carry_out(void) {
  const struct plan *plan = map_plan();
  if (!plan || (plan->source == COVERAGE_AUTO && server_has_coverage())) return;
  const struct plan_image *images = (const struct plan_image *)(plan + 1);
  for (const struct plan_image *part = images; part < images + plan->image_count; part++) {
    struct image image = load((const char *)plan + part->path.offset);
    branches_add_code(code_of(&image));
    if (part->counters) patches_apply(plan, part, &image);
  }
  hardware_start(plan);
}
