#include "rewrite/compares.h"

#include "util/util.h"

#include <string.h>

enum { NEARBY = 8 };
enum { RDX = 2, RSP = 4, RSI = 6, RDI = 7 };

/* Whether a test for equality is among the first two uses of its flags. */
static bool is_for_equality(const struct code *code, const struct instruction *it) {
  for (int steps = 0, uses = 0; steps < NEARBY && uses < 2 && (it = code_next(code, it)); steps++) {
    if (it->is.reads == FLAG_ZERO) return true;
    if (it->is.kills || (it->is.flow != FLOW_NEXT && it->is.flow != FLOW_BRANCH)) break;
    uses += it->is.flow == FLOW_BRANCH;
  }
  return false;
}

static void take_number(struct compare *compare, int64_t value, size_t width) {
  memcpy(compare->constant, &value, sizeof value);
  compare->size = width;
  compare->is_number = true;
}

/* Takes the constant of a `cmp`. One that fits in a byte, positive or negative, is passed over,
 * since mutation soon finds it. */
static bool find_number(const struct code *code, const struct instruction *it,
                        struct compare *compare) {
  struct operand *other = &compare->other;
  if ((it->is.immediate > -256 && it->is.immediate < 256) || !is_for_equality(code, it) ||
      !decode_compared(code->bytes + it->offset, it->is.length, other))
    return false;
  take_number(compare, it->is.immediate, other->width == 2 ? 2 : 4);
  return other->mod != 3 || other->rm != RSP || other->rex;
}

/* `cmp` has no immediate of 64 bits, so such a constant is moved to a register just before it. */
static void find_wide_number(const struct code *code, const struct instruction *it,
                             struct compare *compare) {
  const struct instruction *user = code_next(code, it);
  if (it->is.immediate >> 32 > 0 && user && user->is.length > 2 &&
      (code->bytes[user->offset + 1] | 2) == 0x3b && is_for_equality(code, user))
    take_number(compare, it->is.immediate, 8);
}

/* The constant that a register holds on every way to an instruction. */
static bool known_value(const struct code *code, const struct instruction *it, unsigned number,
                        uint64_t *value) {
  for (int steps = 0; steps < NEARBY && it->predecessors == 1; steps++) {
    if (!(it = code_previous(code, it)) || it->is.flow != FLOW_NEXT) break;
    if (!(decode_written(code->bytes + it->offset, it->is.length) >> number & 1)) continue;
    bool is_address = it->is.form == FORM_ADDRESS && it->is.displacement_at;
    *value = is_address ? code->start + offset_referenced(it->offset, &it->is)
                        : (uint64_t)it->is.immediate;
    return is_address || (it->is.form == FORM_CONSTANT && it->is.length > 4);
  }
  return false;
}

static bool find_text(const struct code *code, const struct instruction *it,
                      struct compare *compare) {
  const char *name = code_import(code, it);
  if (!name || !(strstr(name, "cmp") || strstr(name, "compare") || strstr(name, "equal") ||
                 strstr(name, "strstr")))
    return false;
  bool is_memory = is_one_of(name, "memcmp|bcmp|__memcmpeq");
  bool bounded = is_memory || is_one_of(name, "strncmp|strncasecmp");
  uint64_t limit = LONGEST_WORD, address;
  bool limit_known = !bounded || known_value(code, it, RDX, &limit);
  if (!limit_known || limit > LONGEST_WORD) limit = LONGEST_WORD;
  for (unsigned side = RSI; side <= RDI; side++) {
    if (!known_value(code, it, side, &address) || !segments_is_constant(code->elf, address))
      continue;
    size_t size;
    const char *text = (const char *)segments_bytes(code->elf, address, &size);
    if (size > limit) size = limit;
    if (!is_memory || !limit_known) size = strnlen(text, size);
    if (size < 2) continue;
    memcpy(compare->constant, text, compare->size = size);
    compare->other = (struct operand){.mod = 2, .rm = RSI + RDI - side};
    return limit_known && (is_memory || is_one_of(name, "strcmp|strncmp"));
  }
  return false;
}

bool compare_find(const struct code *code, const struct instruction *it, struct compare *compare) {
  compare->size = 0;
  compare->is_number = false;
  if (it->is.form == FORM_COMPARE) return find_number(code, it, compare);
  if (it->is.form == FORM_CONSTANT) find_wide_number(code, it, compare);
  return it->is.flow != FLOW_NEXT && it->is.flow != FLOW_BRANCH && find_text(code, it, compare);
}

/* The probe compares byte after byte, and sets a counter for each that agrees. It is safe: it reads
 * no byte that the comparison need not, and the comparison overwrites the flags anyway. */
void compare_write_probe(const struct code *code, const struct instruction *it,
                         struct assembler *out) {
  struct compare compare;
  compare_find(code, it, &compare);
  size_t exits[LONGEST_WORD], count = 0;
  for (; count + 1 < compare.size; count++) {
    assemble_byte_compare(out, &compare.other, offset_after(it), count, compare.constant[count]);
    exits[count] = assemble_open_branch(out, CONDITION_NOT_EQUAL);
    assemble_mark(out);
  }
  while (count) assemble_close_branch(out, exits[--count]);
}

static void add_word(struct buffer *words, const unsigned char *bytes, size_t size) {
  BUFFER_PUSH(words, uint8_t, size);
  buffer_add(words, bytes, size);
}

void compare_list_words(const struct code *code, struct buffer *words) {
  BUFFER_EACH(&code->instructions, const struct instruction, it) {
    struct compare compare;
    compare_find(code, it, &compare);
    if (!compare.size || (compare.is_number && it->is.immediate / 65536 == 0)) continue;
    add_word(words, compare.constant, compare.size);
    if (!compare.is_number) continue;
    unsigned char reversed[sizeof(uint64_t)];
    for (size_t i = 0; i < compare.size; i++) reversed[i] = compare.constant[compare.size - 1 - i];
    add_word(words, reversed, compare.size);
  }
}
