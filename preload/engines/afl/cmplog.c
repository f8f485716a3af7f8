/* The log is a header for each key, and then a row of entries for each. The fuzzer runs an input
 * and a scrambled copy that takes the same path, and pairs their entries by key and slot. An
 * operand that follows the input in both tells it where to put the other operand. */
#include "engines/afl/cmplog.h"

#include "base/sys.h"
#include "engines/afl/memory.h"

#include <string.h>

enum { KEY_BITS = 16, KEYS = 1 << KEY_BITS, ROW_ENTRIES = 32, TEXT_FLAG = 0x80 };

/* A loop over a table of keywords may fill this many rows. */
enum { MOST_ROWS = 16 };

/* The lowest bit of each field of a header. `hits` starts at bit 0. */
struct header_format {
  unsigned bytes, hits_mask, shape, type, type_mask, relation;
  unsigned integer_type; /* that of strings is one more */
};
static const struct header_format long_header = {8, 0xffffff, 48, 53, 3, 55, 1};
static const struct header_format short_header = {2, 0x3f, 6, 11, 1, 12, 0};

/* Nothing names the version, but each layout has a size of its own. Places are in bytes. */
static const struct layout {
  const struct header_format *header;
  unsigned integer_entry, second_integer;
  unsigned string_entry, strings_in_row, longest_string, first_length, second_string, second_length;
  bool has_sites; /* a site id and a predicate for each key follow the rows */
} layouts[] = {
    {&long_header, 32, 8, 64, 8, 31, 31, 32, 63, false},    /* 4.04c to 4.10c */
    {&short_header, 42, 8, 66, 16, 32, 32, 33, 65, false},  /* 4.20c and 4.21c */
    {&short_header, 72, 32, 72, 16, 32, 64, 32, 65, false}, /* to 4.40c */
    {&short_header, 72, 32, 72, 16, 32, 64, 32, 65, true},  /* 5 */
};
/* With sites, an entry also holds the number of its site's earlier hits, in 32 bits. */
enum { INTEGER_OCCURRENCE = 64, STRING_OCCURRENCE = 67, BYTES_FOR_SITE = 6 };

static const struct layout *layout;
static uint8_t *headers;

static size_t offset_of_row(const struct layout *of, size_t key) {
  return (size_t)KEYS * of->header->bytes + key * ROW_ENTRIES * of->integer_entry;
}

static size_t size_of(const struct layout *of) {
  return offset_of_row(of, KEYS) + (of->has_sites ? KEYS * BYTES_FOR_SITE : 0);
}

static uint64_t read_header(size_t key) {
  return layout->header->bytes == 2 ? ((uint16_t *)headers)[key] : ((uint64_t *)headers)[key];
}

static void write_header(size_t key, uint64_t header) {
  if (layout->header->bytes == 2)
    ((uint16_t *)headers)[key] = header;
  else
    ((uint64_t *)headers)[key] = header;
}

/* The next entry of one of a site's rows, or NULL if that is full or holds the other type. Threads
 * that race here may lose an entry, but stay within the row. */
static uint8_t *take_entry(uintptr_t site, uint64_t row, bool is_string, size_t size,
                           unsigned relation) {
  enum { SHAPE_MASK = 31 };
  const struct header_format *format = layout->header;
  uint64_t hash = (site ^ row << 48) * 0x9e3779b97f4a7c15;
  size_t key = hash >> (64 - KEY_BITS);
  uint64_t header = read_header(key), type = format->integer_type + is_string;
  uint32_t slot = header & format->hits_mask;
  if (slot >= (is_string ? layout->strings_in_row : ROW_ENTRIES) ||
      (slot && (header >> format->type & format->type_mask) != type))
    return NULL;
  uint64_t shape = greater(size - 1, header >> format->shape & SHAPE_MASK);
  write_header(key, (slot + 1) | shape << format->shape | type << format->type |
                        (uint64_t)relation << format->relation);
  size_t entry_size = is_string ? layout->string_entry : layout->integer_entry;
  uint8_t *entry = headers + offset_of_row(layout, key) + slot * entry_size;
  memset(entry, 0, entry_size);
  if (layout->has_sites) {
    ((uint32_t *)(headers + offset_of_row(layout, KEYS)))[key] = hash >> 16 | 1;
    memcpy(entry + (is_string ? STRING_OCCURRENCE : INTEGER_OCCURRENCE), &slot, sizeof slot);
  }
  return entry;
}

static void log_integers(const struct integer_comparison *comparison) {
  if (comparison->first == comparison->second) return;
  uint8_t *entry = take_entry(comparison->site, 0, false, comparison->size, comparison->relation);
  if (!entry) return;
  memcpy(entry, &comparison->first, sizeof comparison->first);
  memcpy(entry + layout->second_integer, &comparison->second, sizeof comparison->second);
}

/* Logs the operands from `start` on. Returns their entry, or NULL if the row has no room. */
static uint8_t *log_strings(const struct bytes_comparison *comparison, uint64_t row, size_t start) {
  bool is_text = comparison->function == TEXT_COMPARED;
  size_t longest = layout->longest_string, flag = is_text ? TEXT_FLAG : 0;
  size_t first = comparison->first_size - start, second = comparison->second_size - start;
  size_t first_length = lesser(first + is_text, longest);
  size_t second_length = lesser(second + is_text, longest);
  uint8_t *entry = take_entry(comparison->site, row, true, greater(first_length, second_length), 0);
  if (!entry) return NULL;
  memcpy(entry, comparison->first + start, lesser(first, longest));
  memcpy(entry + layout->second_string, comparison->second + start, lesser(second, longest));
  entry[layout->first_length] = flag + first_length;
  entry[layout->second_length] = flag + second_length;
  return entry;
}

static void log_bytes(const struct bytes_comparison *told) {
  struct bytes_comparison comparison = *told;
  /* The fuzzer can only put the part at the start of the whole. */
  if (comparison.function == BYTES_SEARCHED)
    comparison.first_size = lesser(comparison.first_size, comparison.second_size);
  size_t shorter = lesser(comparison.first_size, comparison.second_size), same = 0;
  if (!shorter && comparison.function != TEXT_COMPARED) return;
  uint8_t *entry = NULL;
  uint64_t row = 0;
  for (; row < MOST_ROWS && !entry; row++) entry = log_strings(&comparison, row, 0);
  if (!entry) return;
  /* The fuzzer starts only at bytes that it could scramble, and those that agree already often
   * decide the path. So the rest is logged too. Whether there is one differs between the two runs,
   * so it has a key of its own, and shifts no other entry. */
  while (same < shorter && comparison.first[same] == comparison.second[same]) same++;
  comparison.site += (uintptr_t)(entry - headers) << 20;
  if (same && same < shorter) log_strings(&comparison, MOST_ROWS, same);
}

const struct comparison_listener *afl_attach_comparison_log(void) {
  static const struct comparison_listener listener = {log_integers, log_bytes};
  struct range memory = afl_attach_cmplog();
  if (!memory.start) return NULL;
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (size_of(&layouts[i]) == memory.end - memory.start) layout = &layouts[i];
  if (!layout)
    sys_fatal("this AFL++ has a log of comparisons in an unknown layout, of %zu bytes; leave out "
              "-c, or use a version from 4.04c to 5.02c",
              (size_t)(memory.end - memory.start));
  headers = (uint8_t *)memory.start;
  return &listener;
}

bool afl_cmplog_needs_new_hello(void) { return layout && layout->header == &short_header; }
