/* libgcc finds the entry; this file only runs its instructions, which libgcc will not cache. */
#include "base/cfi.h"

#include <stdbool.h>
#include <string.h>

struct bases {
  void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *pc, struct bases *bases);

enum { REGISTER_BP = 6, REGISTER_SP = 7, REGISTER_PC = 16, DEEPEST_STATE = 8 };
enum { POINTERS_PC_RELATIVE_4 = 0x1b };

enum instruction {
  NOP = 0x00,
  ADVANCE_1 = 0x02,
  ADVANCE_2 = 0x03,
  ADVANCE_4 = 0x04,
  UNDEFINED = 0x07,
  REMEMBER_STATE = 0x0a,
  RESTORE_STATE = 0x0b,
  DEFINE_FRAME = 0x0c,
  DEFINE_FRAME_REGISTER = 0x0d,
  DEFINE_FRAME_OFFSET = 0x0e,
  ARGUMENTS_SIZE = 0x2e,
  /* These keep an operand in their low six bits. */
  ADVANCE = 0x40,
  SAVED_AT = 0x80,
  RESTORED = 0xc0,
};

struct machine {
  const uint8_t *next;
  uintptr_t location;
  struct cfi_rule rule, remembered[DEEPEST_STATE];
  unsigned depth;
};

static uint64_t take_number(struct machine *m) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = *m->next++;
    value |= (uint64_t)(byte & 0x7f) << shift % 64;
    if (byte < 0x80) return value;
  }
}

static uint32_t take_fixed(struct machine *m, size_t size) {
  uint32_t value = 0;
  memcpy(&value, m->next, size);
  m->next += size;
  return value;
}

static enum cfi_base base_of(uint64_t reg) {
  return reg == REGISTER_SP ? CFI_SP : reg == REGISTER_BP ? CFI_BP : CFI_UNKNOWN;
}

static bool execute(struct machine *m) {
  uint8_t code = *m->next++, operand = code & 0x3f;
  switch (code >= ADVANCE ? code - operand : code) {
  case NOP: return true;
  case ADVANCE: m->location += operand; return true;
  case ADVANCE_1: m->location += take_fixed(m, 1); return true;
  case ADVANCE_2: m->location += take_fixed(m, 2); return true;
  case ADVANCE_4: m->location += take_fixed(m, 4); return true;
  case ARGUMENTS_SIZE: take_number(m); return true;
  case DEFINE_FRAME:
    m->rule.base = base_of(take_number(m));
    m->rule.frame_offset = take_number(m);
    return true;
  case DEFINE_FRAME_REGISTER: m->rule.base = base_of(take_number(m)); return true;
  case DEFINE_FRAME_OFFSET: m->rule.frame_offset = take_number(m); return true;
  case SAVED_AT: {
    uint64_t below = take_number(m) * 8;
    if (operand == REGISTER_BP) m->rule.saved_bp = below;
    return operand != REGISTER_PC || below == 8;
  }
  case RESTORED:
    if (operand == REGISTER_BP) m->rule.saved_bp = 0;
    return true;
  case UNDEFINED:
    if (take_number(m) == REGISTER_PC) m->rule.base = CFI_OUTERMOST;
    return true;
  case REMEMBER_STATE:
    if (m->depth == DEEPEST_STATE) return false;
    m->remembered[m->depth++] = m->rule;
    return true;
  case RESTORE_STATE:
    if (m->depth == 0) return false;
    m->rule = m->remembered[--m->depth];
    return true;
  default: return false;
  }
}

static bool run(struct machine *m, const uint8_t *end, uintptr_t pc) {
  while (m->next < end && m->location <= pc)
    if (!execute(m)) return false;
  return true;
}

/* Runs a common entry of the shape that assemblers write: version 1, "zR" or "zPLR", code in units
 * of 1 and data in units of -8. Both shapes end their extra data with the pointer encoding. */
static bool run_common(struct machine *m, const uint8_t *entry) {
  m->next = entry;
  const uint8_t *end = entry + 4 + take_fixed(m, 4);
  const char *shape = (const char *)entry + 9;
  size_t length = strlen(shape);
  if (entry[8] != 1 || shape[0] != 'z' || shape[length - 1] != 'R') return false;
  m->next = entry + 10 + length;
  if (take_fixed(m, 3) != (1 | 0x78 << 8 | REGISTER_PC << 16)) return false;
  uint64_t extra = take_number(m);
  m->next += extra;
  return m->next[-1] == POINTERS_PC_RELATIVE_4 && run(m, end, UINTPTR_MAX);
}

struct cfi_rule cfi_rule_at(uintptr_t pc) {
  const struct cfi_rule unknown = {CFI_UNKNOWN, 0, 0};
  struct bases bases;
  const uint8_t *entry = _Unwind_Find_FDE((void *)pc, &bases);
  if (!entry) return (struct cfi_rule){CFI_OUTERMOST, 0, 0};
  struct machine m = {.next = entry, .rule = unknown};
  const uint8_t *end = entry + 4 + take_fixed(&m, 4);
  if (!run_common(&m, entry + 4 - take_fixed(&m, 4))) return unknown;
  m.next = entry + 16;
  uint64_t extra = take_number(&m);
  m.next += extra;
  m.location = (uintptr_t)bases.function;
  return run(&m, end, pc) ? m.rule : unknown;
}
