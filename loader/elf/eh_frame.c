#include "elf/eh_frame.h"

#include <string.h>

/* How the tables encode a pointer. The low half is its format, and the high half its base. */
enum {
  DW_EH_PE_absptr = 0x00,
  DW_EH_PE_uleb128 = 0x01,
  DW_EH_PE_udata2 = 0x02,
  DW_EH_PE_udata4 = 0x03,
  DW_EH_PE_udata8 = 0x04,
  DW_EH_PE_sleb128 = 0x09,
  DW_EH_PE_sdata2 = 0x0a,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_sdata8 = 0x0c,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_datarel = 0x30,
  DW_EH_PE_omit = 0xff,
};
enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

struct reader {
  const struct segments *elf;
  uint64_t at;
  bool failed; /* from then on all reads give 0 */
};

static uint64_t take(struct reader *reader, size_t size) {
  uint64_t value = 0;
  reader->failed = reader->failed || !segments_read(reader->elf, reader->at, &value, size);
  reader->at += size;
  return value;
}

static uint64_t take_leb128(struct reader *reader, bool is_signed) {
  uint64_t value = 0, byte = 0x80;
  unsigned shift = 0;
  for (; byte & 0x80 && shift < 64; shift += 7) value |= ((byte = take(reader, 1)) & 0x7f) << shift;
  return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t take_formatted(struct reader *reader, unsigned encoding) {
  switch (encoding & FORMAT_MASK) {
  case DW_EH_PE_absptr:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8: return take(reader, 8);
  case DW_EH_PE_uleb128: return take_leb128(reader, false);
  case DW_EH_PE_sleb128: return take_leb128(reader, true);
  case DW_EH_PE_udata2: return take(reader, 2);
  case DW_EH_PE_udata4: return take(reader, 4);
  case DW_EH_PE_sdata2: return (int16_t)take(reader, 2);
  case DW_EH_PE_sdata4: return (int32_t)take(reader, 4);
  default: reader->failed = true; return 0;
  }
}

static uint64_t take_pointer(struct reader *reader, unsigned encoding) {
  uint64_t here = reader->at, value = take_formatted(reader, encoding);
  unsigned base = encoding & BASE_MASK;
  if (!value || !base) return value;
  reader->failed |= base != DW_EH_PE_pcrel && base != DW_EH_PE_datarel;
  return value + (base == DW_EH_PE_pcrel ? here : reader->elf->eh_frame_hdr);
}

/* What an FDE takes from the common information entry (CIE) that it points to. */
struct cie {
  unsigned fde_encoding, lsda_encoding;
};

static bool read_cie(struct reader reader, struct cie *cie) {
  *cie = (struct cie){DW_EH_PE_absptr, DW_EH_PE_omit};
  char augmentation[8] = "";
  take(&reader, 8); /* its length and id */
  uint64_t version = take(&reader, 1);
  for (size_t i = 0; (augmentation[i] = (char)take(&reader, 1)); i++)
    if (i + 1 == sizeof augmentation) return false;
  if (*augmentation != 'z') return !*augmentation && !reader.failed;
  /* Skip the code and data alignment factors, the return address register, and the length of the
   * augmentation data. */
  for (int field = 0; field < 4; field++)
    (void)(field == 2 && version == 1 ? take(&reader, 1) : take_leb128(&reader, false));
  for (const char *letter = augmentation + 1; *letter; letter++) {
    if (*letter == 'R') cie->fde_encoding = take(&reader, 1);
    if (*letter == 'L') cie->lsda_encoding = take(&reader, 1);
    if (*letter == 'P') take_formatted(&reader, take(&reader, 1));
    if (!strchr("RLP", *letter)) return false; /* such as S, for a signal trampoline */
  }
  return !reader.failed;
}

/* Reads the call-site table of a language-specific data area (LSDA), in the format that C, C++ and
 * Rust share. Call sites do not overlap, so a table with more of them than the function has bytes
 * is damaged. */
static bool read_lsda(struct reader reader, const struct fde *fde, struct buffer *landing_pads) {
  unsigned encoding = take(&reader, 1);
  uint64_t base = encoding == DW_EH_PE_omit ? fde->start : take_pointer(&reader, encoding);
  if (take(&reader, 1) != DW_EH_PE_omit) take_leb128(&reader, false);
  encoding = take(&reader, 1);
  uint64_t size = take_leb128(&reader, false), first = reader.at;
  for (uint64_t sites = 0; reader.at - first < size && !reader.failed; sites++) {
    if (sites > fde->end - fde->start) return false;
    take_formatted(&reader, encoding);
    take_formatted(&reader, encoding);
    uint64_t pad = take_formatted(&reader, encoding);
    take_leb128(&reader, false);
    if (pad) BUFFER_PUSH(landing_pads, uint64_t, base + pad);
  }
  return !reader.failed;
}

/* `lsda` gets the address of the function's LSDA, or 0 if it has none. */
static bool read_fde(struct reader reader, struct fde *fde, uint64_t *lsda) {
  struct cie cie;
  if (take(&reader, 4) == UINT32_MAX) return false;
  uint64_t here = reader.at;
  if (!read_cie((struct reader){reader.elf, here - take(&reader, 4), false}, &cie)) return false;
  *fde = (struct fde){.start = take_pointer(&reader, cie.fde_encoding)};
  fde->end = fde->start + take_formatted(&reader, cie.fde_encoding);
  *lsda = 0;
  if (cie.lsda_encoding != DW_EH_PE_omit && take_leb128(&reader, false))
    *lsda = take_pointer(&reader, cie.lsda_encoding);
  return !reader.failed;
}

void eh_frame_read(const struct segments *elf, struct buffer *fdes, struct buffer *landing_pads) {
  struct reader header = {elf, elf->eh_frame_hdr, false};
  if (!header.at || take(&header, 1) != 1) return;
  unsigned eh_frame_ptr_enc = take(&header, 1), fde_count_enc = take(&header, 1),
           table_enc = take(&header, 1);
  take_pointer(&header, eh_frame_ptr_enc);
  uint64_t covered = elf->code.p_vaddr, end = covered + elf->code.p_filesz, lsda;
  for (uint64_t rows = take_pointer(&header, fde_count_enc); rows && !header.failed; rows--) {
    take_pointer(&header, table_enc);
    struct fde fde;
    if (!read_fde((struct reader){elf, take_pointer(&header, table_enc), false}, &fde, &lsda) ||
        fde.start < covered || fde.end <= fde.start || fde.end > end)
      continue;
    fde.landing_pads_unknown =
        lsda && !read_lsda((struct reader){elf, lsda, false}, &fde, landing_pads);
    buffer_add(fdes, &fde, sizeof fde);
    covered = fde.end;
  }
}
