#include "rewrite/code.h"

#include <stdlib.h>

void code_free(struct code *code) {
  free(code->marks);
  buffer_free(&code->functions);
  buffer_free(&code->instructions);
}

void code_mark(struct code *code, uint64_t offset, unsigned marks) {
  if (offset < code->size) code->marks[offset] |= marks;
}

bool code_has(const struct code *code, uint64_t offset, unsigned marks) {
  return offset < code->size && code->marks[offset] & marks;
}

bool code_decode(const struct code *code, uint64_t offset, struct decoded *into) {
  return offset < code->size && decode(code->bytes + offset, code->size - offset, into);
}

struct function *code_function(const struct code *code, uint64_t offset) {
  struct function *function = buffer_floor(&code->functions, sizeof *function, offset);
  return function && offset < function->end ? function : NULL;
}

struct instruction *code_instruction(const struct code *code, uint64_t offset) {
  if (!code_has(code, offset, MARK_START)) return NULL;
  return buffer_floor(&code->instructions, sizeof(struct instruction), offset);
}

struct instruction *code_next(const struct code *code, const struct instruction *it) {
  return code_has(code, offset_after(it), MARK_START) ? (struct instruction *)it + 1 : NULL;
}

struct instruction *code_previous(const struct code *code, const struct instruction *it) {
  return code_has(code, it->offset - 1, MARK_START | MARK_INSIDE) ? (struct instruction *)it - 1
                                                                  : NULL;
}

struct instruction *code_target(const struct code *code, const struct instruction *it) {
  if (!flow_has_target(it->is.flow)) return NULL;
  return code_instruction(code, offset_referenced(it->offset, &it->is));
}

/* A call to an import goes through its slot in the GOT, either directly or by way of a PLT stub. */
const char *code_import(const struct code *code, const struct instruction *it) {
  uint64_t address = code->start + it->offset;
  struct decoded is = it->is;
  if (is.flow == FLOW_CALL || is.flow == FLOW_JUMP) {
    address = offset_referenced(address, &is);
    for (int skipped = 0;; skipped++, address += is.length) {
      size_t room;
      const unsigned char *bytes = segments_bytes(code->elf, address, &room);
      if (!bytes || !decode(bytes, room, &is)) return NULL;
      if (is.form != FORM_PADDING || skipped) break;
    }
  }
  if ((is.flow != FLOW_INDIRECT && is.flow != FLOW_CALL_INDIRECT) || !is.displacement_at)
    return NULL;
  return segments_import_at(code->elf, offset_referenced(address, &is));
}

/* Whether some path from `it` may read one of the flags before they are overwritten. It says yes
 * when in doubt, or when the budget of instructions runs out. Under the ABI no function takes or
 * returns flags, but hand-written code may do so within a file. */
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
    case FLOW_INDIRECT: return !it->is.displacement_at;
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

bool code_needs_flags(const struct code *code, uint64_t offset) {
  return reads_flags(code, code_instruction(code, offset), COUNTER_FLAGS, &(int){200});
}
