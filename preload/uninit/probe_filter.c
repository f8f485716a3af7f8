/* Decides whether a probe that has seen the fill has a suspect worth noting. A probe is the test
 * for the fill that the plugin adds to a load. Nothing here may use a vector register. */
#include "arch/x86_64/probe.h"

#include "base/process.h"
#include "base/thread.h"
#include "base/window.h"
#include "heap/heap.h"
#include "uninit/stretch.h"
#include "uninit/suspect.h"

enum { PASSED_BYTES = 256, RECENT = 64 };

/* A probe in a loop is noted once in a run, unless it sees more than before. */
static struct recent {
  uintptr_t place;
  uint32_t run, stretch;
} recent[RECENT];

/* For a pointer that the program passes to code without probes: the end of the memory there that
 * can surely be read, or `start` if that is not known. The pointer may be wild, and its object's
 * size is unknown. */
static uintptr_t readable_until(uintptr_t start) {
  if (range_has(this_thread.stack, start)) return this_thread.stack.end;
  if (range_has(window.area[AREA_SMALL], start)) return window.marks->mark[AREA_SMALL];
  return start;
}

static unsigned stretch_ahead(uintptr_t start, uintptr_t end) {
  unsigned longest = 0;
  for (uintptr_t byte = start; byte < lesser(end, start + PASSED_BYTES); byte++) {
    if (marked(byte) && is_tag(tag_at(align_down(byte, 8)))) break;
    if (*(const uint8_t *)byte != options.malloc_fill_byte) continue;
    longest = greater(longest, stretch_around(byte));
    if (longest > 1) break;
  }
  return longest;
}

static struct recent *recent_for(const struct probe_frame *frame, uintptr_t *place) {
  *place = probe_identity(frame) ^ (uintptr_t)frame << 24;
  return &recent[(*place * 0x9e3779b97f4a7c15 >> 32) % RECENT];
}

/* Returns the stretch if the suspect is to be noted, or else 0. */
unsigned probe_filter(uintptr_t byte, const struct probe_frame *frame) {
  if (!process.fills) return 0;
  uintptr_t place;
  struct recent *last = recent_for(frame, &place);
  unsigned known = last->place == place && last->run == process.hits->run ? last->stretch : 0;
  unsigned kind = probe_kind(frame), stretch = 1;
  if (kind == RETTOKEN_SEEN_BYTE || kind == RETTOKEN_SEEN_WORD) {
    stretch = known < LONGEST_STRETCH ? stretch_around(byte) : 0;
  } else if (kind == RETTOKEN_SEEN_UNSET) {
    stretch = LONGEST_STRETCH;
  } else if (kind == RETTOKEN_SEEN_BITS) {
    if (*(const uint8_t *)byte == options.malloc_fill_byte) stretch = stretch_around(byte);
  } else if (known) {
    return 0;
  } else if (range_has(window.area[AREA_LARGE], byte) || range_has(window.area[AREA_ARENA], byte)) {
    return 1; /* probe_note decides, since that takes calls */
  } else {
    stretch = stretch_ahead(byte, readable_until(byte));
  }
  if (stretch <= known) return 0;
  *last = (struct recent){place, process.hits->run, stretch};
  return stretch;
}

void probe_note(uintptr_t byte, const struct probe_frame *frame, unsigned stretch) {
  unsigned kind = probe_kind(frame);
  if (kind == RETTOKEN_SEEN_PASSED && readable_until(byte) == byte) {
    uintptr_t end = align_down(byte, PAGE_BYTES) + PAGE_BYTES;
    stretch = heap_covers(byte, 1) || sys_readable(byte) ? stretch_ahead(byte, end) : 0;
  }
  struct unwind_cursor at = {probe_pc(frame), probe_sp(frame), probe_frame_pointer(frame)};
  if (stretch) suspect_note(at, kind, stretch);
}
