#include "rewrite/copy.h"

#include "rewrite/compares.h"

enum { LONGEST_CHAIN = 4 };

/* A branch in the copy whose distance is yet to be filled in. */
struct open_branch {
  size_t at;
  uint64_t place;
};

struct writer {
  const struct code *code;
  struct assembler *out;
  struct buffer branches;
  struct buffer detours; /* branches that count on their way, after the function's end */
};

uint32_t copy_landing(const struct code *code, const struct instruction *it) {
  for (int steps = 0; steps < LONGEST_CHAIN && it->is.flow == FLOW_JUMP; steps++) {
    const struct instruction *target = code_target(code, it);
    if (it->counted || !target) break;
    it = target;
  }
  return it->copy;
}

static void branch(struct writer *writer, struct buffer *list, unsigned condition, uint64_t place) {
  BUFFER_PUSH(list, struct open_branch, assemble_open_branch(writer->out, condition), place);
}

static void count(struct writer *writer, uint64_t place) {
  assemble_count(writer->out, code_needs_flags(writer->code, place));
}

static void write_as_it_is(struct writer *writer, const struct instruction *it) {
  struct buffer *bytes = &writer->out->bytes;
  size_t start = bytes->size;
  buffer_add(bytes, writer->code->bytes + it->place, it->is.length);
  if (it->is.distance_at)
    assemble_link(writer->out, start + it->is.distance_at, bytes->size,
                  place_meant(it->place, &it->is));
}

static void write_instruction(struct writer *writer, struct instruction *it) {
  uint64_t meant = place_meant(it->place, &it->is);
  it->copy = writer->out->bytes.size;
  if (it->counted) count(writer, it->place);
  if (it->probed) compare_write_probe(writer->code, it, writer->out);
  if (flow_stays(it->is.flow)) {
    size_t at = assemble_open_branch(writer->out, ALWAYS);
    assemble_link(writer->out, at, at + 4, it->place);
    return;
  }
  if (it->is.flow == FLOW_JUMP)
    branch(writer, &writer->branches, ALWAYS, meant);
  else if (it->is.flow == FLOW_BRANCH)
    branch(writer, it->counts_taken ? &writer->detours : &writer->branches, it->is.condition,
           meant);
  else
    write_as_it_is(writer, it);
  if (it->counts_fall) count(writer, place_after(it));
  const struct instruction *next = code_next(writer->code, it);
  if (flow_goes_on(it->is.flow) && (!next || next->function != it->function))
    branch(writer, &writer->branches, ALWAYS, place_after(it));
}

static void write_detours(struct writer *writer) {
  BUFFER_EACH(&writer->detours, const struct open_branch, detour) {
    assemble_close_branch(writer->out, detour->at);
    count(writer, detour->place);
    branch(writer, &writer->branches, ALWAYS, detour->place);
  }
  writer->detours.size = 0;
}

void write_copy(struct code *code, struct assembler *out) {
  struct writer writer = {.code = code, .out = out};
  uint32_t function = 0;
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (it->function != function) write_detours(&writer);
    function = it->function;
    write_instruction(&writer, it);
  }
  write_detours(&writer);
  BUFFER_EACH(&writer.branches, const struct open_branch, open) {
    const struct instruction *target = code_instruction(code, open->place);
    if (target)
      assemble_aim_branch(out, open->at, copy_landing(code, target));
    else
      assemble_link(out, open->at, open->at + 4, open->place);
  }
  assemble_finish(out);
  buffer_free(&writer.branches);
  buffer_free(&writer.detours);
}
