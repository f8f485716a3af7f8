/* Decides how each entry leads to the copy. A patch may cover only instructions that never run in
 * the original. One with no room for a long jump takes a short one to an "island" among such
 * instructions. Failing that the entry runs in place, and its successors become entries. */
#include "rewrite/assembler.h"
#include "rewrite/code.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 8 };

static void run_in_place(const struct code *code, struct instruction *it) {
  struct instruction *next = code_next(code, it), *target = code_target(code, it);
  it->in_place = true;
  if (next && flow_falls_through(it->is.flow)) next->entry = true;
  if (target) target->entry = true;
}

/* Whether a patch would gain nothing, since the copy would return to the original before it counted
 * anything. */
static bool is_pointless(const struct code *code, const struct instruction *it) {
  for (int steps = 0; it && !it->counted && !it->probed && steps < SHORT_RUN; steps++) {
    if (it->is.flow != FLOW_NEXT) return flow_stays(it->is.flow) || it->is.flow == FLOW_RETURN;
    it = code_next(code, it);
  }
  return false;
}

static size_t room_at(const struct code *code, const struct instruction *it) {
  size_t room = 0;
  do {
    if (code_has(code, it->offset, MARK_ADDRESS_TAKEN)) break;
    room += it->is.length;
    it = code_next(code, it);
  } while (room < LONG_JUMP && it && !it->entry && !it->in_place);
  return room;
}

static bool is_patched(const struct instruction *it) { return it->entry && !it->in_place; }

static bool find_island(const struct code *code, struct instruction *it, bool *vacant) {
  uint64_t from = it->offset + SHORT_JUMP, run = 0;
  for (uint64_t offset = from < -INT8_MIN ? 0 : from + INT8_MIN;
       offset < from + INT8_MAX + LONG_JUMP && offset < code->size; offset++) {
    run = vacant[offset] ? run + 1 : 0;
    /* 0 stands for none. */
    if (run < LONG_JUMP || offset < LONG_JUMP) continue;
    it->island = offset + 1 - LONG_JUMP;
    memset(vacant + it->island, false, LONG_JUMP);
    return true;
  }
  return false;
}

/* These two return whether all entries could be patched. */
static bool fit_patches(const struct code *code) {
  bool settled = true;
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (!is_patched(it) || (room_at(code, it) >= SHORT_JUMP && !is_pointless(code, it))) continue;
    run_in_place(code, it);
    settled = false;
  }
  return settled;
}

static bool fit_islands(const struct code *code, bool *vacant) {
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    bool needed = it->in_place || code_has(code, it->offset, MARK_ADDRESS_TAKEN);
    memset(vacant + it->offset, !needed, it->is.length);
  }
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    it->island = 0;
    if (is_patched(it))
      memset(vacant + it->offset, false, room_at(code, it) < LONG_JUMP ? SHORT_JUMP : LONG_JUMP);
  }
  bool settled = true;
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (!is_patched(it) || room_at(code, it) >= LONG_JUMP || find_island(code, it, vacant))
      continue;
    run_in_place(code, it);
    settled = false;
  }
  return settled;
}

void place_entries(struct code *code) {
  bool *vacant = checked(calloc(code->size, sizeof *vacant));
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (flow_stays(it->is.flow)) run_in_place(code, it);
  }
  while (!fit_patches(code) || !fit_islands(code, vacant)) continue;
  free(vacant);
}
