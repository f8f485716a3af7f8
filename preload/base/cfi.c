/* libgcc finds a function's frame description entry (FDE). This file runs the entry's instructions
 * itself, because libgcc does not hand out their result, and unwind.c wants to cache it. */
#include "base/cfi.h"

#include "arch/x86_64/frames.h"

#include <stdbool.h>
#include <string.h>

struct dwarf_eh_bases {
  void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *pc, struct dwarf_eh_bases *bases);

enum { DEEPEST_STATE = 8 };

/* Pointer encodings. */
enum { DW_EH_PE_sdata4 = 0x0b, DW_EH_PE_pcrel = 0x10 };

enum instruction {
  DW_CFA_nop = 0x00,
  DW_CFA_advance_loc1 = 0x02,
  DW_CFA_advance_loc2 = 0x03,
  DW_CFA_advance_loc4 = 0x04,
  DW_CFA_undefined = 0x07,
  DW_CFA_remember_state = 0x0a,
  DW_CFA_restore_state = 0x0b,
  DW_CFA_def_cfa = 0x0c,
  DW_CFA_def_cfa_register = 0x0d,
  DW_CFA_def_cfa_offset = 0x0e,
  DW_CFA_GNU_args_size = 0x2e,
  /* These keep an operand in their low six bits. */
  DW_CFA_advance_loc = 0x40,
  DW_CFA_offset = 0x80,
  DW_CFA_restore = 0xc0,
};

struct machine {
  const uint8_t *next;
  uintptr_t location;
  struct cfi_rule rule, remembered[DEEPEST_STATE];
  unsigned depth;
};

static uint64_t take_uleb128(struct machine *m) {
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
  return reg == DWARF_SP ? CFI_SP : reg == DWARF_BP ? CFI_BP : CFI_UNKNOWN;
}

static bool execute(struct machine *m) {
  uint8_t code = *m->next++, operand = code & 0x3f;
  switch (code >= DW_CFA_advance_loc ? code - operand : code) {
  case DW_CFA_nop: return true;
  case DW_CFA_advance_loc: m->location += operand; return true;
  case DW_CFA_advance_loc1: m->location += take_fixed(m, 1); return true;
  case DW_CFA_advance_loc2: m->location += take_fixed(m, 2); return true;
  case DW_CFA_advance_loc4: m->location += take_fixed(m, 4); return true;
  case DW_CFA_GNU_args_size: take_uleb128(m); return true;
  case DW_CFA_def_cfa:
    m->rule.base = base_of(take_uleb128(m));
    m->rule.frame_offset = take_uleb128(m);
    return true;
  case DW_CFA_def_cfa_register: m->rule.base = base_of(take_uleb128(m)); return true;
  case DW_CFA_def_cfa_offset: m->rule.frame_offset = take_uleb128(m); return true;
  case DW_CFA_offset: {
    uint64_t below = take_uleb128(m) * -DWARF_DATA_ALIGNMENT;
    if (operand == DWARF_BP) m->rule.saved_bp = below;
    return operand != DWARF_RETURN_ADDRESS || below == RETURN_ADDRESS_BELOW_CFA;
  }
  case DW_CFA_restore:
    if (operand == DWARF_BP) m->rule.saved_bp = 0;
    return true;
  case DW_CFA_undefined:
    if (take_uleb128(m) == DWARF_RETURN_ADDRESS) m->rule.base = CFI_OUTERMOST;
    return true;
  case DW_CFA_remember_state:
    if (m->depth == DEEPEST_STATE) return false;
    m->remembered[m->depth++] = m->rule;
    return true;
  case DW_CFA_restore_state:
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

/* Runs a common information entry (CIE), if it is of the kind that assemblers write: version 1,
 * the augmentation "zR" or "zPLR", and the machine's usual units. With either augmentation, its
 * data ends with the encoding of pointers. */
static bool run_cie(struct machine *m, const uint8_t *entry) {
  m->next = entry;
  const uint8_t *end = entry + 4 + take_fixed(m, 4);
  const char *augmentation = (const char *)entry + 9;
  size_t length = strlen(augmentation);
  if (entry[8] != 1 || augmentation[0] != 'z' || augmentation[length - 1] != 'R') return false;
  m->next = entry + 10 + length;
  if (take_fixed(m, 3) !=
      (DWARF_CODE_ALIGNMENT | (DWARF_DATA_ALIGNMENT & 0x7f) << 8 | DWARF_RETURN_ADDRESS << 16))
    return false;
  uint64_t extra = take_uleb128(m);
  m->next += extra;
  return m->next[-1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) && run(m, end, UINTPTR_MAX);
}

struct cfi_rule cfi_rule_at(uintptr_t pc) {
  const struct cfi_rule unknown = {CFI_UNKNOWN, 0, 0};
  struct dwarf_eh_bases bases;
  const uint8_t *entry = _Unwind_Find_FDE((void *)pc, &bases);
  if (!entry) return (struct cfi_rule){CFI_OUTERMOST, 0, 0};
  struct machine m = {.next = entry, .rule = unknown};
  const uint8_t *end = entry + 4 + take_fixed(&m, 4);
  if (!run_cie(&m, entry + 4 - take_fixed(&m, 4))) return unknown;
  m.next = entry + 16;
  uint64_t extra = take_uleb128(&m);
  m.next += extra;
  m.location = (uintptr_t)bases.function;
  return run(&m, end, pc) ? m.rule : unknown;
}
