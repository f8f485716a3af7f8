#include "uninit/memcheck.h"

#include "base/process.h"
#include "base/segments.h"
#include "poison/poison.h"
#include "report/report.h"

#include <string.h>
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
static const struct poison_map empty_map = {set_nothing, clear_nothing, find_nothing, cover_all};

static void mute(void) { VALGRIND_DISABLE_ERROR_REPORTING; }

static intptr_t distance_at(const uint8_t *bytes) {
  int32_t distance;
  memcpy(&distance, bytes, sizeof distance);
  return distance;
}

/* The branch that leads to the cold half of a check, as in rettoken-abi.h; or an empty range. The
 * two point at each other, which other code does not do by chance. */
static struct range branch_to(const uint8_t *cold, struct range code) {
  enum { SAVE = 5, SHORTEST_LEA = 3, LONGEST_LEA = 10, CALL = 5, JUMP = 5 };
  for (const uint8_t *call = cold + SAVE + SHORTEST_LEA;
       call <= cold + SAVE + LONGEST_LEA && (uintptr_t)call + CALL + JUMP < code.end; call++) {
    if (call[0] != 0xe8 || call[CALL] != 0xe9 || call[CALL + JUMP] != 0xa9) continue;
    const uint8_t *back = call + CALL + JUMP + distance_at(call + CALL + 1);
    uintptr_t end = (uintptr_t)back;
    if (!range_covers(code, end - 6, 6)) continue;
    if (back[-6] == 0x0f && back[-5] == 0x84 && back + distance_at(back - 4) == cold)
      return (struct range){end - 6, end};
    if (back[-2] == 0x74 && back + (int8_t)back[-1] == cold) return (struct range){end - 2, end};
  }
  return (struct range){0, 0};
}

static void remove_branches(struct range code) {
  struct image image;
  bool writable = false;
  for (const uint8_t *at = (const uint8_t *)code.start; (uintptr_t)at + 8 < code.end; at++) {
    if (*(const word_t *)at << 24 != 0xf0245c894cUL << 24) continue; /* mov %r11, -16(%rsp) */
    struct range branch = branch_to(at, code);
    if (!branch.start) continue;
    if (!writable && !(image_holding(code.start, &image) && image_set_writable(&image, code, true)))
      sys_fatal("this system forbids changing a program's code, which a run under Valgrind needs");
    writable = true;
    memset((void *)branch.start, 0x90, branch.end - branch.start);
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
