#include "rewrite/code.h"

#include <stdlib.h>

void code_free(struct code *code) {
  free(code->marks);
  buffer_free(&code->functions);
  buffer_free(&code->instructions);
}

void code_mark(struct code *code, uint64_t place, unsigned marks) {
  if (place < code->size) code->marks[place] |= marks;
}

bool code_has(const struct code *code, uint64_t place, unsigned marks) {
  return place < code->size && code->marks[place] & marks;
}

bool code_decode(const struct code *code, uint64_t place, struct decoded *into) {
  return place < code->size && decode(code->bytes + place, code->size - place, into);
}

struct function *code_function(const struct code *code, uint64_t place) {
  struct function *function = buffer_floor(&code->functions, sizeof *function, place);
  return function && place < function->end ? function : NULL;
}

struct instruction *code_instruction(const struct code *code, uint64_t place) {
  if (!code_has(code, place, MARK_START)) return NULL;
  return buffer_floor(&code->instructions, sizeof(struct instruction), place);
}

struct instruction *code_next(const struct code *code, const struct instruction *it) {
  return code_has(code, place_after(it), MARK_START) ? (struct instruction *)it + 1 : NULL;
}

struct instruction *code_previous(const struct code *code, const struct instruction *it) {
  return code_has(code, it->place - 1, MARK_START | MARK_INSIDE) ? (struct instruction *)it - 1
                                                                 : NULL;
}

struct instruction *code_target(const struct code *code, const struct instruction *it) {
  if (!flow_has_target(it->is.flow)) return NULL;
  return code_instruction(code, place_meant(it->place, &it->is));
}

/* Either it goes through the import's slot itself, or the stub that it goes to does. */
const char *code_import(const struct code *code, const struct instruction *it) {
  uint64_t address = code->start + it->place;
  struct decoded is = it->is;
  if (is.flow == FLOW_CALL || is.flow == FLOW_JUMP) {
    address = place_meant(address, &is);
    for (int skipped = 0;; skipped++, address += is.length) {
      size_t room;
      const unsigned char *bytes = segments_bytes(code->elf, address, &room);
      if (!bytes || !decode(bytes, room, &is)) return NULL;
      if (is.form != FORM_PADDING || skipped) break;
    }
  }
  if ((is.flow != FLOW_INDIRECT && is.flow != FLOW_CALL_INDIRECT) || !is.distance_at) return NULL;
  return segments_import_at(code->elf, place_meant(address, &is));
}

/* No function takes or returns flags under the ABI, but within a file hand-written code may. */
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it
static bool reads_flags(const struct code *code, const struct instruction *it, unsigned flags,
                        int *budget) {
  while (it && --*budget > 0 && !(it->is.reads & flags)) {
    if (!(flags &= ~it->is.kills)) return false;
    const struct instruction *target = code_target(code, it);
    switch (it->is.flow) {
    case FLOW_RETURN:
      return BUFFER_AT(&code->functions, struct function, it->function)->returns_flags;
    case FLOW_CALL_INDIRECT: return false;
    case FLOW_INDIRECT: return !it->is.distance_at;
    case FLOW_CALL:
    case FLOW_JUMP:
      if (!target) return !code_import(code, it);
      it = target;
      continue;
    case FLOW_BRANCH:
    case FLOW_LOOP:
      if (reads_flags(code, target, flags, budget)) return true;
      break;
    default: break;
    }
    it = code_next(code, it);
  }
  return true;
}

bool code_needs_flags(const struct code *code, uint64_t place) {
  return reads_flags(code, code_instruction(code, place), COUNTER_FLAGS, &(int){200});
}
