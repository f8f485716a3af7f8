#include "uninit/memcheck.h"

#include "arch/x86_64/inline_check.h"
#include "base/process.h"
#include "base/segments.h"
#include "poison/poison.h"
#include "report/report.h"

#include <valgrind/valgrind.h>

static void set_nothing(uintptr_t start, uintptr_t end, unsigned kind) {
  (void)start, (void)end, (void)kind;
}
static void clear_nothing(uintptr_t start, uintptr_t end) { (void)start, (void)end; }
// NOLINTNEXTLINE(readability-non-const-parameter): the interface's
static uintptr_t find_nothing(uintptr_t start, size_t size, unsigned *kind) {
  (void)start, (void)size, (void)kind;
  return 0;
}
static bool cover_all(uintptr_t start, uintptr_t end) {
  (void)start, (void)end;
  return true;
}
static const struct poison_map empty_map = {
    .set = set_nothing, .clear = clear_nothing, .find = find_nothing, .cover = cover_all};

static void mute(void) { VALGRIND_DISABLE_ERROR_REPORTING; }

static void remove_branches(struct range code) {
  struct image image;
  bool writable = false;
  uintptr_t cursor = code.start;
  for (struct range branch; (branch = inline_check_next_branch(code, &cursor)).start;) {
    if (!writable && !(image_holding(code.start, &image) && image_set_writable(&image, code, true)))
      sys_fatal("this system forbids changing a program's code, which a run under Valgrind needs");
    writable = true;
    inline_check_remove_branch(branch);
  }
  if (!writable) return;
  image_set_writable(&image, code, false);
  VALGRIND_DISCARD_TRANSLATIONS(code.start, code.end - code.start);
}

void memcheck_stop_checks(struct rettoken_module *module) {
  poison_map = &empty_map;
  poison_in_band = false;
  report_add_preparation(mute);
  struct image image;
  if (!image_holding((uintptr_t)module, &image)) return; /* it was closed again */
  module->live = 0;
  for (const ElfW(Phdr) *header = image.headers; header < image.headers + image.count; header++) {
    uintptr_t start = image.bias + header->p_vaddr;
    if (header->p_type == PT_LOAD && (header->p_flags & PF_X))
      remove_branches((struct range){start, start + header->p_memsz});
  }
}
