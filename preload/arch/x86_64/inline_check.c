#include "arch/x86_64/inline_check.h"

#include "arch/x86_64/context.h"
#include "arch/x86_64/displacement.h"
#include "rettoken-abi.h"

#include <cpuid.h>
#include <string.h>

/* Opcodes. The near form of `je` has two bytes, ESCAPE and JE_NEAR. */
enum {
  ESCAPE = 0x0f,
  REX_B = 0x41,
  JE_SHORT = 0x74,
  GROUP_1_BYTE = 0x80, /* arithmetic on a byte with a constant; the next byte says which */
  JE_NEAR = 0x84,
  NOP = 0x90,
  TEST_EAX = 0xa9,
  CALL = 0xe8,
};
enum { GROUP_1_CMP = 7 };
enum { NEGATED = 1 }; /* this bit makes a `je` a `jne` */
enum { JE_SHORT_BYTES = 2, JE_NEAR_BYTES = 6, SHORTEST_LEA = 3, LONGEST_LEA = 10, LONGEST = 15 };

/* Every cold half starts with  mov %r11, -16(%rsp). */
static const uint8_t cold_start[] = {0x4c, 0x89, 0x5c, 0x24, 0xf0};

/* In slow_path.S. */
extern const char slow_path_load[] __attribute__((visibility("hidden")));
extern const char slow_path_call_check[] __attribute__((visibility("hidden")));
/* In clean_range.S. */
extern const char clean_range_start[] __attribute__((visibility("hidden")));
extern const char clean_range_refuse[] __attribute__((visibility("hidden")));

bool slow_path_has_xsave; /* for vectors.inc */

void slow_path_init(void) {
  unsigned a, b, c = 0, d;
  __get_cpuid(1, &a, &b, &c, &d);
  slow_path_has_xsave = c & bit_OSXSAVE;
}

bool slow_path_recover(ucontext_t *context) {
  uintptr_t pc = context_pc(context);
  if (pc == (uintptr_t)slow_path_load)
    context_set_pc(context, (uintptr_t)slow_path_call_check);
  else if (pc >= (uintptr_t)clean_range_start && pc < (uintptr_t)clean_range_refuse)
    context_set_pc(context, (uintptr_t)clean_range_refuse);
  else
    return false;
  return true;
}

static bool starts_cold_half(uintptr_t address) {
  return memcmp((const void *)address, cold_start, sizeof cold_start) == 0;
}

/* Returns whether the instruction is a `je` or a `jne`. */
static bool decode_branch(const uint8_t *branch, struct check_exits *exits) {
  bool is_short = (branch[0] & ~NEGATED) == JE_SHORT;
  if (!is_short && (branch[0] != ESCAPE || (branch[1] & ~NEGATED) != JE_NEAR)) return false;
  exits->back = (uintptr_t)branch + (is_short ? JE_SHORT_BYTES : JE_NEAR_BYTES);
  exits->cold =
      exits->back + (is_short ? (int8_t)branch[1] : displacement_at((uintptr_t)branch + 2));
  return true;
}

/* The compare is  [REX] opcode ModRM [SIB] [displacement] mark. */
bool inline_check_decode(uintptr_t address, bool (*readable)(uintptr_t),
                         struct check_exits *exits) {
  if (!readable(address) || !readable(address + LONGEST - 1)) return false;
  const uint8_t *pc = (const uint8_t *)address;
  pc += *pc == REX_B;
  unsigned mod = pc[1] >> 6, operation = pc[1] >> 3 & 7, has_sib = (pc[1] & 7) == 4;
  const uint8_t *branch = pc + 3 + has_sib + (mod == 2 ? 4 : mod == 1);
  return *pc == GROUP_1_BYTE && operation == GROUP_1_CMP && branch[-1] == RETTOKEN_MARK &&
         decode_branch(branch, exits) && readable(exits->cold) &&
         readable(exits->cold + sizeof cold_start - 1) && starts_cold_half(exits->cold);
}

static bool is_branch_to(uintptr_t cold, struct range branch) {
  struct check_exits exits;
  return decode_branch((const uint8_t *)branch.start, &exits) && exits.back == branch.end &&
         exits.cold == cold;
}

/* The branch that leads to a cold half, or an empty range. A cold half jumps back to just after
 * that branch. Two pieces of other code do not point at each other like this by chance. */
static struct range branch_to(uintptr_t cold, struct range code) {
  for (size_t lea_bytes = SHORTEST_LEA; lea_bytes <= LONGEST_LEA; lea_bytes++) {
    const uint8_t *call = (const uint8_t *)cold + sizeof cold_start + lea_bytes;
    const uint8_t *jump = call + NEAR_JUMP_BYTES, *test = jump + NEAR_JUMP_BYTES;
    if ((uintptr_t)test >= code.end) break;
    if (*call != CALL || *jump != NEAR_JUMP_OPCODE || *test != TEST_EAX) continue;
    uintptr_t back = near_jump_target(jump);
    struct range near_form = {back - JE_NEAR_BYTES, back},
                 short_form = {back - JE_SHORT_BYTES, back};
    if (!range_covers(code, near_form.start, JE_NEAR_BYTES)) continue;
    if (is_branch_to(cold, near_form)) return near_form;
    if (*(const uint8_t *)short_form.start != ESCAPE && is_branch_to(cold, short_form))
      return short_form;
  }
  return (struct range){0, 0};
}

struct range inline_check_next_branch(struct range code, uintptr_t *cursor) {
  struct range branch = {0, 0};
  uintptr_t at = *cursor;
  for (; !branch.start && at + sizeof cold_start < code.end; at++)
    if (starts_cold_half(at)) branch = branch_to(at, code);
  *cursor = at;
  return branch;
}

void inline_check_remove_branch(struct range branch) {
  memset((void *)branch.start, NOP, branch.end - branch.start);
}
