#include "rewrite/decode.h"

#include <Zydis/Zydis.h>

static const ZydisDecoder *decoder(void) {
  static ZydisDecoder made;
  static bool ready;
  if (!ready) ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ready = true;
  return &made;
}

static bool parse(const unsigned char *bytes, size_t room, ZydisDecodedInstruction *into) {
  return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder(), NULL, bytes, room, into));
}

static bool has_opcode(const ZydisDecodedInstruction *it, unsigned first, unsigned last) {
  return it->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         it->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && it->opcode >= first && it->opcode <= last;
}

static enum flow flow_of(const ZydisDecodedInstruction *it) {
  bool direct = it->raw.imm[0].is_relative;
  if (it->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) return FLOW_TRAP;
  switch (it->mnemonic) {
  case ZYDIS_MNEMONIC_CALL: return direct ? FLOW_CALL : FLOW_CALL_INDIRECT;
  case ZYDIS_MNEMONIC_JMP: return direct ? FLOW_JUMP : FLOW_INDIRECT;
  case ZYDIS_MNEMONIC_RET: return FLOW_RETURN;
  case ZYDIS_MNEMONIC_XBEGIN: return FLOW_LOOP;
  case ZYDIS_MNEMONIC_DIV:
  case ZYDIS_MNEMONIC_IDIV: return FLOW_STAYS;
  case ZYDIS_MNEMONIC_UD0:
  case ZYDIS_MNEMONIC_UD1:
  case ZYDIS_MNEMONIC_UD2:
  case ZYDIS_MNEMONIC_HLT:
  case ZYDIS_MNEMONIC_IRET:
  case ZYDIS_MNEMONIC_IRETD:
  case ZYDIS_MNEMONIC_IRETQ: return FLOW_TRAP;
  default: break;
  }
  if (direct) return has_opcode(it, 0xe0, 0xe3) ? FLOW_LOOP : FLOW_BRANCH;
  return it->meta.category == ZYDIS_CATEGORY_SYSCALL ||
                 it->meta.category == ZYDIS_CATEGORY_INTERRUPT
             ? FLOW_STAYS
             : FLOW_NEXT;
}

static enum form form_of(const ZydisDecodedInstruction *it) {
  bool on_register = it->raw.modrm.mod == 3;
  switch (it->mnemonic) {
  case ZYDIS_MNEMONIC_NOP:
  case ZYDIS_MNEMONIC_INT3:
  case ZYDIS_MNEMONIC_ENDBR64: return FORM_PADDING;
  case ZYDIS_MNEMONIC_LEA: return FORM_ADDRESS;
  case ZYDIS_MNEMONIC_MOV:
    return has_opcode(it, 0xb8, 0xbf) || (has_opcode(it, 0xc7, 0xc7) && on_register) ? FORM_CONSTANT
                                                                                     : FORM_OTHER;
  case ZYDIS_MNEMONIC_CMP: return it->raw.imm[0].size > 8 ? FORM_COMPARE : FORM_OTHER;
  case ZYDIS_MNEMONIC_ADD:
    return has_opcode(it, 1, 3) && it->operand_width == 64 ? FORM_SUM : FORM_OTHER;
  default: return FORM_OTHER;
  }
}

static uint8_t counter_flags(ZydisAccessedFlagsMask mask) {
  return (mask & ZYDIS_CPUFLAG_PF ? 1 : 0) | (mask & ZYDIS_CPUFLAG_AF ? 2 : 0) |
         (mask & ZYDIS_CPUFLAG_SF ? 4 : 0) | (mask & ZYDIS_CPUFLAG_ZF ? FLAG_ZERO : 0) |
         (mask & ZYDIS_CPUFLAG_OF ? 16 : 0);
}

/* Whether the instruction may leave flags alone that Zydis lists as written. A shift by 0 does, as
 * do a string operation that repeats 0 times and a trip through the kernel. */
static bool may_keep_flags(const ZydisDecodedInstruction *it) {
  switch (it->meta.category) {
  case ZYDIS_CATEGORY_SHIFT:
  case ZYDIS_CATEGORY_ROTATE: return !has_opcode(it, 0xd0, 0xd1) && !(it->raw.imm[0].value.u % 32);
  case ZYDIS_CATEGORY_STRINGOP:
  case ZYDIS_CATEGORY_SYSCALL:
  case ZYDIS_CATEGORY_INTERRUPT: return true;
  default: return false;
  }
}

bool decode(const unsigned char *bytes, size_t room, struct decoded *into) {
  ZydisDecodedInstruction it;
  if (!parse(bytes, room, &it)) return false;
  *into = (struct decoded){.immediate = it.raw.imm[0].value.s,
                           .length = it.length,
                           .flow = flow_of(&it),
                           .form = form_of(&it),
                           .condition = it.opcode & 15};
  if (it.raw.imm[0].is_relative) {
    into->displacement = (int32_t)into->immediate;
    into->immediate = 0;
  } else if (it.attributes & ZYDIS_ATTRIB_HAS_MODRM && it.raw.disp.size == 32 &&
             it.raw.modrm.mod == 0 && it.raw.modrm.rm == 5) {
    if (it.address_width != 64) return false;
    into->displacement = (int32_t)it.raw.disp.value;
    into->displacement_at = it.raw.disp.offset;
  }
  const ZydisAccessedFlags *flags = it.cpu_flags;
  if (flags) into->reads = counter_flags(flags->tested);
  if (flags && !may_keep_flags(&it))
    into->kills = counter_flags(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
  return true;
}

bool decode_compared(const unsigned char *bytes, size_t length, struct operand *into) {
  ZydisDecodedInstruction it;
  if (!parse(bytes, length, &it) || it.attributes & ZYDIS_ATTRIB_HAS_SEGMENT ||
      it.address_width != 64)
    return false;
  *into = (struct operand){.width = it.operand_width / 8, .mod = 3};
  if (!(it.attributes & ZYDIS_ATTRIB_HAS_MODRM)) return true; /* the accumulator's short form */
  into->rex = it.raw.rex.X << 1 | it.raw.rex.B;
  into->mod = it.raw.modrm.mod;
  into->rm = it.raw.modrm.rm;
  into->sib = it.raw.sib.scale << 6 | it.raw.sib.index << 3 | it.raw.sib.base;
  into->displacement = (int32_t)it.raw.disp.value;
  return true;
}

unsigned decode_written(const unsigned char *bytes, size_t length) {
  ZydisDecodedInstruction it;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder(), bytes, length, &it, operands))) return ~0U;
  unsigned written = 0;
  for (const ZydisDecodedOperand *operand = operands; operand < operands + it.operand_count;
       operand++) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
      continue;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(it.machine_mode, operand->reg.value);
    if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64)
      written |= 1U << ZydisRegisterGetId(whole);
  }
  return written;
}
