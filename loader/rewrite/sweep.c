/* The linear sweep, which marks where control may arrive: at functions, landing pads, the cases of
 * jump tables, and any address that code or data holds. It errs towards too many, since one too
 * many costs a jump, and one too few may break the program. */
#include "elf/eh_frame.h"
#include "rewrite/code.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_CODE = 256 << 20, NEAR_JUMP = 16 };

/* An address that a function loads with lea, and that may therefore be a jump table. */
struct table {
  uint64_t address;
  struct function *user;
};

static void note_address(struct code *code, struct function *user, uint64_t offset) {
  struct function *owner = code_function(code, offset);
  code_mark(code, offset, MARK_PINNED);
  if (!owner || !user) return;
  if (offset != owner->start) code_mark(code, offset, MARK_ADDRESS_TAKEN);
  owner->has_address_taken_label |= offset != owner->start;
  owner->takes_own_address |= owner == user;
}

void sweep_references(struct code *code, struct function *function, uint64_t offset,
                      const struct decoded *is) {
  uint64_t referenced = offset_referenced(offset, is);
  if (is->displacement_at && is->form == FORM_ADDRESS)
    note_address(code, function, referenced);
  else if (is->displacement_at && function && is->form != FORM_PADDING)
    code_mark(code, referenced, MARK_DATA);
  if (code->elf->fixed && is->immediate)
    note_address(code, is->form == FORM_CONSTANT ? function : NULL, is->immediate - code->start);
}

/* The stubs that lead to other files start with a jump or a push through a slot. */
static bool is_stub(const struct code *code, uint64_t offset) {
  struct decoded is;
  if (code_decode(code, offset, &is) && is.form == FORM_PADDING) offset += is.length;
  return code_decode(code, offset, &is) && is.displacement_at &&
         (is.flow == FLOW_INDIRECT || memcmp(code->bytes + offset, "\xff\x35", 2) == 0);
}

static void sweep_function(struct code *code, struct function *function, struct buffer *tables) {
  uint64_t offset = function->start, last_sum = -NEAR_JUMP;
  while (offset < function->end) {
    struct decoded is;
    if (!code_decode(code, offset, &is)) {
      function->irregular = true;
      offset++;
      continue;
    }
    code_mark(code, offset, MARK_SWEPT);
    /* What follows bytes that are no code may be misread, so leave that to the traversal. */
    sweep_references(code, function->irregular ? NULL : function, offset, &is);
    if (is.form == FORM_ADDRESS && is.displacement_at)
      BUFFER_PUSH(tables, struct table, code->start + offset_referenced(offset, &is), function);
    if (is.form == FORM_SUM) last_sum = offset;
    function->jumps_indirectly |= is.flow == FLOW_INDIRECT;
    function->jumps_to_sum |= is.flow == FLOW_INDIRECT && offset - last_sum < NEAR_JUMP &&
                              !is.displacement_at && code->bytes[offset + is.length - 1] >= 0xe0;
    offset += is.length;
  }
  function->irregular |= offset != function->end;
}

static void note_target(struct code *code, uint64_t offset, bool likely) {
  const struct function *function = code_function(code, offset);
  bool sure = likely && function && !function->irregular && code_has(code, offset, MARK_SWEPT);
  code_mark(code, offset, sure ? MARK_PINNED | MARK_KNOWN_TARGET : MARK_PINNED);
}

/* Reads a jump table. In position-independent code it holds displacements from its own start.
 * Nothing says how long it is, but it most likely ends at the next address that code refers to. */
static void read_table(struct code *code, const struct table *table, uint64_t next_referenced) {
  int32_t displacement;
  for (uint64_t at = table->address;
       segments_read(code->elf, at, &displacement, sizeof displacement);
       at += sizeof displacement) {
    uint64_t offset = table->address + displacement - code->start;
    if (offset > code->size || (at >= next_referenced && !code_has(code, offset, MARK_SWEPT)))
      return;
    note_target(code, offset, at < next_referenced && table->address - code->start >= code->size);
    table->user->has_table |= code_function(code, offset) == table->user;
  }
}

static void read_tables(struct code *code, struct buffer *tables) {
  buffer_sort(tables, sizeof(struct table));
  uint64_t next_referenced = UINT64_MAX;
  for (size_t i = BUFFER_COUNT(tables, struct table); i-- > 0;) {
    const struct table *table = BUFFER_AT(tables, struct table, i);
    read_table(code, table, next_referenced);
    if (i && table[-1].address != table->address) next_referenced = table->address;
  }
}

/* Marks every address of code that occurs in a loaded segment. Relocations and exported symbols lie
 * in those segments, so that covers them too. */
static void read_pointers(struct code *code) {
  size_t step = code->elf->fixed ? 1 : sizeof(uint64_t);
  BUFFER_EACH(&code->elf->loaded, const GElf_Phdr, segment) {
    for (uint64_t at = -segment->p_vaddr % step, value; at + sizeof value <= segment->p_filesz;
         at += step) {
      memcpy(&value, code->elf->file->bytes + segment->p_offset + at, sizeof value);
      if (value - code->start >= code->size) continue;
      const struct function *function = code_function(code, value - code->start);
      note_target(code, value - code->start, function && function->jumps_indirectly);
    }
  }
}

static bool list_functions(struct code *code, const struct buffer *fdes) {
  size_t count = BUFFER_COUNT(fdes, struct fde);
  if (!count) return false;
  const GElf_Phdr *segment = &code->elf->code;
  code->start = BUFFER_AT(fdes, struct fde, 0)->start;
  code->size = BUFFER_AT(fdes, struct fde, count - 1)->end - code->start;
  if (code->size > LARGEST_CODE) return false;
  code->bytes = code->elf->file->bytes + segment->p_offset + (code->start - segment->p_vaddr);
  code->marks = checked(calloc(code->size, 1));
  BUFFER_EACH(fdes, const struct fde, fde) {
    uint64_t start = fde->start - code->start;
    if (is_stub(code, start)) continue;
    BUFFER_PUSH(&code->functions, struct function, .start = start, .end = fde->end - code->start,
                .excluded = fde->landing_pads_unknown);
    code_mark(code, start, MARK_PINNED | MARK_KNOWN_TARGET);
  }
  return code->functions.size;
}

bool sweep_code(struct code *code, const struct segments *elf) {
  *code = (struct code){.elf = elf};
  struct buffer fdes = {0}, landing_pads = {0}, tables = {0};
  eh_frame_read(elf, &fdes, &landing_pads);
  bool found = list_functions(code, &fdes);
  if (found) {
    BUFFER_EACH(&landing_pads, const uint64_t, pad) {
      code_mark(code, *pad - code->start, MARK_PINNED | MARK_KNOWN_TARGET);
    }
    BUFFER_EACH(&code->functions, struct function, function) {
      sweep_function(code, function, &tables);
    }
    read_tables(code, &tables);
    read_pointers(code);
  }
  buffer_free(&fdes);
  buffer_free(&landing_pads);
  buffer_free(&tables);
  return found;
}
