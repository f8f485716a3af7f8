/* Errs towards too many places where control may arrive: a place too many costs a jump, and one
 * too few may break the program. */
#include "elf/eh_frame.h"
#include "rewrite/code.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_CODE = 256 << 20, NEAR_JUMP = 16 };

/* An address that a function loads with lea. */
struct table {
  uint64_t address;
  struct function *user;
};

static void note_address(struct code *code, struct function *user, uint64_t place) {
  struct function *named = code_function(code, place);
  code_mark(code, place, MARK_PINNED);
  if (!named || !user) return;
  if (place != named->start) code_mark(code, place, MARK_NAMED);
  named->named_within |= place != named->start;
  named->names_itself |= named == user;
}

void survey_references(struct code *code, struct function *function, uint64_t place,
                       const struct decoded *is) {
  uint64_t meant = place_meant(place, is);
  if (is->distance_at && is->form == FORM_ADDRESS)
    note_address(code, function, meant);
  else if (is->distance_at && function && is->form != FORM_PADDING)
    code_mark(code, meant, MARK_READ);
  if (code->elf->fixed && is->immediate)
    note_address(code, is->form == FORM_CONSTANT ? function : NULL, is->immediate - code->start);
}

/* The stubs that lead to other files start with a jump or a push through a slot. */
static bool is_stub(const struct code *code, uint64_t place) {
  struct decoded is;
  if (code_decode(code, place, &is) && is.form == FORM_PADDING) place += is.length;
  return code_decode(code, place, &is) && is.distance_at &&
         (is.flow == FLOW_INDIRECT || memcmp(code->bytes + place, "\xff\x35", 2) == 0);
}

static void survey_function(struct code *code, struct function *function, struct buffer *tables) {
  uint64_t place = function->start, last_sum = -NEAR_JUMP;
  while (place < function->end) {
    struct decoded is;
    if (!code_decode(code, place, &is)) {
      function->irregular = true;
      place++;
      continue;
    }
    code_mark(code, place, MARK_SURVEYED);
    /* What follows bytes that are no code may be misread, so discovery decides. */
    survey_references(code, function->irregular ? NULL : function, place, &is);
    if (is.form == FORM_ADDRESS && is.distance_at)
      BUFFER_PUSH(tables, struct table, code->start + place_meant(place, &is), function);
    if (is.form == FORM_SUM) last_sum = place;
    function->jumps_indirectly |= is.flow == FLOW_INDIRECT;
    function->sums_targets |= is.flow == FLOW_INDIRECT && place - last_sum < NEAR_JUMP &&
                              !is.distance_at && code->bytes[place + is.length - 1] >= 0xe0;
    place += is.length;
  }
  function->irregular |= place != function->end;
}

static void note_arrival(struct code *code, uint64_t place, bool likely) {
  const struct function *function = code_function(code, place);
  bool sure = likely && function && !function->irregular && code_has(code, place, MARK_SURVEYED);
  code_mark(code, place, sure ? MARK_PINNED | MARK_ARRIVAL : MARK_PINNED);
}

/* A switch in position-independent code has a table of distances from the table. Nothing says how
 * long it is, but it most likely ends where the next thing with a name starts. */
static void read_table(struct code *code, const struct table *table, uint64_t next_named) {
  int32_t distance;
  for (uint64_t at = table->address; segments_read(code->elf, at, &distance, sizeof distance);
       at += sizeof distance) {
    uint64_t place = table->address + distance - code->start;
    if (place > code->size || (at >= next_named && !code_has(code, place, MARK_SURVEYED))) return;
    note_arrival(code, place, at < next_named && table->address - code->start >= code->size);
    table->user->has_table |= code_function(code, place) == table->user;
  }
}

static void read_tables(struct code *code, struct buffer *tables) {
  buffer_sort(tables, sizeof(struct table));
  uint64_t next_named = UINT64_MAX;
  for (size_t i = BUFFER_COUNT(tables, struct table); i-- > 0;) {
    const struct table *table = BUFFER_AT(tables, struct table, i);
    read_table(code, table, next_named);
    if (i && table[-1].address != table->address) next_named = table->address;
  }
}

/* Relocations and exported symbols lie in loaded segments too, so this sees their addresses. */
static void read_pointers(struct code *code) {
  size_t step = code->elf->fixed ? 1 : sizeof(uint64_t);
  BUFFER_EACH(&code->elf->loaded, const GElf_Phdr, segment) {
    for (uint64_t at = -segment->p_vaddr % step, value; at + sizeof value <= segment->p_filesz;
         at += step) {
      memcpy(&value, code->elf->file->bytes + segment->p_offset + at, sizeof value);
      if (value - code->start >= code->size) continue;
      const struct function *function = code_function(code, value - code->start);
      note_arrival(code, value - code->start, function && function->jumps_indirectly);
    }
  }
}

static bool list_functions(struct code *code, const struct buffer *frames) {
  size_t count = BUFFER_COUNT(frames, struct frame);
  if (!count) return false;
  const GElf_Phdr *segment = &code->elf->code;
  code->start = BUFFER_AT(frames, struct frame, 0)->start;
  code->size = BUFFER_AT(frames, struct frame, count - 1)->end - code->start;
  if (code->size > LARGEST_CODE) return false;
  code->bytes = code->elf->file->bytes + segment->p_offset + (code->start - segment->p_vaddr);
  code->marks = checked(calloc(code->size, 1));
  BUFFER_EACH(frames, const struct frame, frame) {
    uint64_t start = frame->start - code->start;
    if (is_stub(code, start)) continue;
    BUFFER_PUSH(&code->functions, struct function, .start = start, .end = frame->end - code->start,
                .left_alone = frame->pads_unknown);
    code_mark(code, start, MARK_PINNED | MARK_ARRIVAL);
  }
  return code->functions.size;
}

bool survey_code(struct code *code, const struct segments *elf) {
  *code = (struct code){.elf = elf};
  struct buffer frames = {0}, pads = {0}, tables = {0};
  frames_read(elf, &frames, &pads);
  bool found = list_functions(code, &frames);
  if (found) {
    BUFFER_EACH(&pads, const uint64_t, pad) {
      code_mark(code, *pad - code->start, MARK_PINNED | MARK_ARRIVAL);
    }
    BUFFER_EACH(&code->functions, struct function, function) {
      survey_function(code, function, &tables);
    }
    read_tables(code, &tables);
    read_pointers(code);
  }
  buffer_free(&frames);
  buffer_free(&pads);
  buffer_free(&tables);
  return found;
}
