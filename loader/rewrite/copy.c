#include "rewrite/copy.h"

#include "rewrite/compares.h"

enum { LONGEST_CHAIN = 4 };

/* A branch in the copy whose displacement is yet to be filled in. */
struct open_branch {
  size_t at;
  uint64_t offset;
};

struct writer {
  const struct code *code;
  struct assembler *out;
  struct buffer branches;
  struct buffer detours; /* branches that count on their way, after the function's end */
};

uint32_t copy_target(const struct code *code, const struct instruction *it) {
  for (int steps = 0; steps < LONGEST_CHAIN && it->is.flow == FLOW_JUMP; steps++) {
    const struct instruction *target = code_target(code, it);
    if (it->counted || !target) break;
    it = target;
  }
  return it->copy;
}

static void branch(struct writer *writer, struct buffer *list, unsigned condition,
                   uint64_t offset) {
  BUFFER_PUSH(list, struct open_branch, assemble_open_branch(writer->out, condition), offset);
}

static void count(struct writer *writer, uint64_t offset) {
  assemble_count(writer->out, code_needs_flags(writer->code, offset));
}

static void write_as_it_is(struct writer *writer, const struct instruction *it) {
  struct buffer *bytes = &writer->out->bytes;
  size_t start = bytes->size;
  buffer_add(bytes, writer->code->bytes + it->offset, it->is.length);
  if (it->is.displacement_at)
    assemble_link(writer->out, start + it->is.displacement_at, bytes->size,
                  offset_referenced(it->offset, &it->is));
}

static void write_instruction(struct writer *writer, struct instruction *it) {
  uint64_t referenced = offset_referenced(it->offset, &it->is);
  it->copy = writer->out->bytes.size;
  if (it->counted) count(writer, it->offset);
  if (it->probed) compare_write_probe(writer->code, it, writer->out);
  if (flow_stays(it->is.flow)) {
    size_t at = assemble_open_branch(writer->out, ALWAYS);
    assemble_link(writer->out, at, at + 4, it->offset);
    return;
  }
  if (it->is.flow == FLOW_JUMP)
    branch(writer, &writer->branches, ALWAYS, referenced);
  else if (it->is.flow == FLOW_BRANCH)
    branch(writer, it->counts_taken ? &writer->detours : &writer->branches, it->is.condition,
           referenced);
  else
    write_as_it_is(writer, it);
  if (it->counts_fall) count(writer, offset_after(it));
  const struct instruction *next = code_next(writer->code, it);
  if (flow_falls_through(it->is.flow) && (!next || next->function != it->function))
    branch(writer, &writer->branches, ALWAYS, offset_after(it));
}

static void write_detours(struct writer *writer) {
  BUFFER_EACH(&writer->detours, const struct open_branch, detour) {
    assemble_close_branch(writer->out, detour->at);
    count(writer, detour->offset);
    branch(writer, &writer->branches, ALWAYS, detour->offset);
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
    const struct instruction *target = code_instruction(code, open->offset);
    if (target)
      assemble_aim_branch(out, open->at, copy_target(code, target));
    else
      assemble_link(out, open->at, open->at + 4, open->offset);
  }
  assemble_finish(out);
  buffer_free(&writer.branches);
  buffer_free(&writer.detours);
}
