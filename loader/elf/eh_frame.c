#include "elf/eh_frame.h"

#include <string.h>

/* A pointer's encoding: a format, and what it counts from. */
enum { WORD = 0, ULEB = 1, U2 = 2, U4 = 3, U8 = 4, SLEB = 9, S2 = 10, S4 = 11, S8 = 12 };
enum { FORMAT_MASK = 0x0f, FROM_HERE = 0x10, FROM_INDEX = 0x30, BASE_MASK = 0x70, OMITTED = 0xff };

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

static uint64_t take_number(struct reader *reader, bool is_signed) {
  uint64_t value = 0, byte = 0x80;
  unsigned shift = 0;
  for (; byte & 0x80 && shift < 64; shift += 7) value |= ((byte = take(reader, 1)) & 0x7f) << shift;
  return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t take_formatted(struct reader *reader, unsigned encoding) {
  switch (encoding & FORMAT_MASK) {
  case WORD:
  case U8:
  case S8: return take(reader, 8);
  case ULEB: return take_number(reader, false);
  case SLEB: return take_number(reader, true);
  case U2: return take(reader, 2);
  case U4: return take(reader, 4);
  case S2: return (int16_t)take(reader, 2);
  case S4: return (int32_t)take(reader, 4);
  default: reader->failed = true; return 0;
  }
}

static uint64_t take_pointer(struct reader *reader, unsigned encoding) {
  uint64_t here = reader->at, value = take_formatted(reader, encoding);
  unsigned base = encoding & BASE_MASK;
  if (!value || !base) return value;
  reader->failed |= base != FROM_HERE && base != FROM_INDEX;
  return value + (base == FROM_HERE ? here : reader->elf->unwind_index);
}

/* What an entry takes from the common entry that it points to. */
struct common {
  unsigned pointers, table;
};

static bool read_common(struct reader reader, struct common *common) {
  *common = (struct common){WORD, OMITTED};
  char shape[8] = "";
  take(&reader, 8); /* its length and id */
  uint64_t version = take(&reader, 1);
  for (size_t i = 0; (shape[i] = (char)take(&reader, 1)); i++)
    if (i + 1 == sizeof shape) return false;
  if (*shape != 'z') return !*shape && !reader.failed;
  /* Two units, the return address's register, and the length of what follows. */
  for (int field = 0; field < 4; field++)
    (void)(field == 2 && version == 1 ? take(&reader, 1) : take_number(&reader, false));
  for (const char *letter = shape + 1; *letter; letter++) {
    if (*letter == 'R') common->pointers = take(&reader, 1);
    if (*letter == 'L') common->table = take(&reader, 1);
    if (*letter == 'P') take_formatted(&reader, take(&reader, 1));
    if (!strchr("RLP", *letter)) return false; /* such as a signal's frame, known by its code */
  }
  return !reader.failed;
}

/* The table of call sites that C, C++ and Rust share. Sites do not overlap, which bounds them. */
static bool read_pads(struct reader reader, const struct frame *frame, struct buffer *pads) {
  unsigned encoding = take(&reader, 1);
  uint64_t base = encoding == OMITTED ? frame->start : take_pointer(&reader, encoding);
  if (take(&reader, 1) != OMITTED) take_number(&reader, false);
  encoding = take(&reader, 1);
  uint64_t size = take_number(&reader, false), first = reader.at;
  for (uint64_t sites = 0; reader.at - first < size && !reader.failed; sites++) {
    if (sites > frame->end - frame->start) return false;
    take_formatted(&reader, encoding);
    take_formatted(&reader, encoding);
    uint64_t pad = take_formatted(&reader, encoding);
    take_number(&reader, false);
    if (pad) BUFFER_PUSH(pads, uint64_t, base + pad);
  }
  return !reader.failed;
}

/* Gives the address of the frame's table of landing pads, or 0. */
static bool read_entry(struct reader reader, struct frame *frame, uint64_t *table) {
  struct common common;
  if (take(&reader, 4) == UINT32_MAX) return false;
  uint64_t here = reader.at;
  if (!read_common((struct reader){reader.elf, here - take(&reader, 4), false}, &common))
    return false;
  *frame = (struct frame){.start = take_pointer(&reader, common.pointers)};
  frame->end = frame->start + take_formatted(&reader, common.pointers);
  *table = 0;
  if (common.table != OMITTED && take_number(&reader, false))
    *table = take_pointer(&reader, common.table);
  return !reader.failed;
}

void frames_read(const struct segments *elf, struct buffer *frames, struct buffer *pads) {
  struct reader index = {elf, elf->unwind_index, false};
  if (!index.at || take(&index, 1) != 1) return;
  unsigned of_section = take(&index, 1), of_count = take(&index, 1), of_rows = take(&index, 1);
  take_pointer(&index, of_section);
  uint64_t covered = elf->code.p_vaddr, end = covered + elf->code.p_filesz, table;
  for (uint64_t rows = take_pointer(&index, of_count); rows && !index.failed; rows--) {
    take_pointer(&index, of_rows);
    struct frame frame;
    if (!read_entry((struct reader){elf, take_pointer(&index, of_rows), false}, &frame, &table) ||
        frame.start < covered || frame.end <= frame.start || frame.end > end)
      continue;
    frame.pads_unknown = table && !read_pads((struct reader){elf, table, false}, &frame, pads);
    buffer_add(frames, &frame, sizeof frame);
    covered = frame.end;
  }
}
