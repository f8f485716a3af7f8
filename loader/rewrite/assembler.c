#include "rewrite/assembler.h"

#include <string.h>

enum { PAGE = 4096, REX = 0x40, REX_WIDE = 0x48 };

#define EMIT(out, ...)                                                                             \
  buffer_add(&(out)->bytes, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put(struct assembler *out, size_t at, uint32_t value) {
  memcpy(out->bytes.bytes + at, &value, sizeof value);
}

void assemble_link(struct assembler *out, size_t at, size_t end, uint64_t offset) {
  put(out, at, offset - end);
  BUFFER_PUSH(&out->links, uint32_t, at);
}

size_t assemble_open_branch(struct assembler *out, unsigned condition) {
  if (condition == ALWAYS)
    EMIT(out, OPCODE_JUMP);
  else
    EMIT(out, 0x0f, 0x80 | condition);
  BUFFER_PUSH(&out->bytes, uint32_t, 0);
  return out->bytes.size - 4;
}

void assemble_aim_branch(struct assembler *out, size_t at, size_t target) {
  put(out, at, target - (at + 4));
}

void assemble_close_branch(struct assembler *out, size_t at) {
  assemble_aim_branch(out, at, out->bytes.size);
}

/* The newest counter as an operand, with `tail` bytes of the instruction to follow. */
static void use_counter(struct assembler *out, size_t tail) {
  BUFFER_PUSH(&out->counter_uses, uint32_t, out->bytes.size);
  BUFFER_PUSH(&out->bytes, uint32_t, out->counters - 1 - (out->bytes.size + 4 + tail));
}

/* Adds one to a new counter. If it wraps to 0, which a fuzzer reads as "not taken", it is increased
 * once more. A saturating add like the plugin's would overwrite the carry flag, which hand-written
 * code may pass through calls and returns. */
void assemble_count(struct assembler *out, bool keep_flags) {
  out->counters++;
  if (!keep_flags) {
    EMIT(out, 0xfe, 0x05); /* 1: incb counter */
    use_counter(out, 0);
    EMIT(out, 0x74, 0xf8); /* jz 1b */
    return;
  }
  EMIT(out, 0x48, 0x8d, 0x64, 0x24, 0x80, 0x51); /* lea -128(%rsp), %rsp; push %rcx */
  EMIT(out, 0x0f, 0xb6, 0x0d);                   /* movzbl counter, %ecx */
  use_counter(out, 0);
  EMIT(out, 0x8d, 0x49, 0x01, 0x0f, 0xb6, 0xc9); /* 1: lea 1(%rcx), %ecx; movzbl %cl, %ecx */
  EMIT(out, 0xe3, 0xf8, 0x88, 0x0d);             /* jrcxz 1b; mov %cl, counter */
  use_counter(out, 0);
  EMIT(out, 0x59, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0); /* pop %rcx; lea 128(%rsp), %rsp */
}

void assemble_mark(struct assembler *out) {
  out->counters++;
  EMIT(out, 0xc6, 0x05); /* movb $1, counter */
  use_counter(out, 1);
  EMIT(out, 1);
}

/* Rotates the byte to the bottom of the register, compares it, and rotates back. A rotation leaves
 * the zero flag as it is. */
static void compare_in_register(struct assembler *out, const struct operand *operand, size_t index,
                                uint8_t value) {
  if (index) EMIT(out, REX_WIDE | operand->rex, 0xc1, 0xc8 | operand->rm, 8 * index); /* ror */
  EMIT(out, REX | operand->rex, 0x80, 0xf8 | operand->rm, value);                     /* cmp */
  if (index) EMIT(out, REX_WIDE | operand->rex, 0xc1, 0xc0 | operand->rm, 8 * index); /* rol */
}

void assemble_byte_compare(struct assembler *out, const struct operand *operand, uint64_t after,
                           size_t index, uint8_t value) {
  if (operand->mod == 3) {
    compare_in_register(out, operand, index, value);
    return;
  }
  bool has_sib = operand->rm == 4;
  bool lacks_base = operand->mod == 0 && (has_sib ? operand->sib & 7 : operand->rm) == 5;
  EMIT(out, REX | operand->rex, 0x80, (lacks_base ? 0x38 : 0xb8) | operand->rm); /* cmpb */
  if (has_sib) EMIT(out, operand->sib);
  size_t at = out->bytes.size;
  BUFFER_PUSH(&out->bytes, uint32_t, operand->displacement + index);
  EMIT(out, value);
  if (lacks_base && !has_sib)
    assemble_link(out, at, out->bytes.size, after + operand->displacement + index);
}

void assemble_finish(struct assembler *out) {
  uint32_t counters = (out->bytes.size + PAGE - 1) / PAGE * PAGE, displacement;
  BUFFER_EACH(&out->counter_uses, const uint32_t, at) {
    memcpy(&displacement, out->bytes.bytes + *at, sizeof displacement);
    put(out, *at, displacement + counters);
  }
  buffer_free(&out->counter_uses);
}
