/* The input's first byte is the offset of the program counter; the rest are a function's call
 * frame instructions. The entries around them are sound, as libgcc has read those already. */
#include "harness.h"

#include "base/cfi.h"

enum { FUNCTION = 0x1000, TERMINATOR_BYTES = 4 };

/* What the assembler writes: "zR", then the state at a function's entry. */
static const uint8_t common[] = {20, 0,    0,  0, 0,    0,    0, 0, 1,    'z', 'R', 0,
                                 1,  0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1,   0,   0};

struct __attribute__((packed)) entry {
  uint32_t length, distance_to_common, function, function_size;
  uint8_t extra_size, instructions[];
};

static struct entry *entry;

/* In place of libgcc's. */
const void *_Unwind_Find_FDE(void *pc, uintptr_t bases[3]) {
  (void)pc;
  bases[2] = FUNCTION;
  return entry;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size--) return 0;
  uint8_t *table = zeroed(sizeof common + sizeof *entry + size + TERMINATOR_BYTES);
  memcpy(table, common, sizeof common);
  entry = (struct entry *)(table + sizeof common);
  entry->length = sizeof *entry - sizeof entry->length + size;
  entry->distance_to_common = sizeof common + sizeof entry->length;
  memcpy(entry->instructions, data + 1, size);
  struct cfi_rule rule = cfi_rule_at(FUNCTION + data[0]);
  assert(rule.base <= CFI_BP && rule.saved_bp % 8 == 0);
  if (!size) assert(rule.base == CFI_SP && rule.frame_offset == 8);
  free(table);
  return 0;
}
