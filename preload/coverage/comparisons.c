#include "coverage/comparisons.h"

#include "arch/x86_64/comparison_site.h"
#include "base/process.h"
#include "base/segments.h"
#include "coverage/modules.h"

#include <valgrind/valgrind.h>

_Static_assert(RELATION_EQUAL == RETTOKEN_EQUAL && RELATION_GREATER == RETTOKEN_GREATER &&
                   RELATION_LESS == RETTOKEN_LESS,
               "a site's relation is passed on as it is");

/* No fuzzer uses more of a string than this, beyond the part that agrees. */
enum { LONGEST_TEXT = 128 };

const struct comparison_listener *comparisons_listener;

static const struct comparison_listener *current_listener(void) {
  return __atomic_load_n(&comparisons_listener, __ATOMIC_ACQUIRE);
}

static void switch_segment(const struct image *image, struct range code, bool on) {
  static bool refused;
  uintptr_t cursor = code.start, site = refused ? 0 : comparison_site_next(code, &cursor);
  if (!site) return;
  if (!image_set_writable(image, code, true)) {
    refused = true;
    message_warn("this system forbids changing a program's code, so the fuzzer gets the operands "
                 "of library calls such as memcmp, but not those of integer comparisons");
    return;
  }
  for (; site; site = comparison_site_next(code, &cursor)) comparison_site_switch(site, on);
  image_set_writable(image, code, false);
  VALGRIND_DISCARD_TRANSLATIONS(code.start, code.end - code.start);
}

static void switch_module(const struct rettoken_module *module) {
  struct image image;
  if (!module || !image_holding((uintptr_t)module, &image)) return;
  for (const ElfW(Phdr) *header = image.headers; header < image.headers + image.count; header++) {
    uintptr_t start = image.bias + header->p_vaddr;
    if (header->p_type == PT_LOAD && (header->p_flags & PF_X) && (header->p_flags & PF_R))
      switch_segment(&image, (struct range){start, start + header->p_memsz}, current_listener());
  }
}

/* Switches the sites of one module, or with NULL of all. It is a callback of dl_iterate_phdr only
 * for that function's lock, which keeps other threads from closing a library or switching too. */
static int switch_sites(struct dl_phdr_info *info, size_t size, void *module) {
  (void)info, (void)size;
  switch_module(module);
  size_t count = module ? 0 : __atomic_load_n(&modules.count, __ATOMIC_ACQUIRE);
  for (size_t i = 0; i < count; i++) switch_module(modules.items[i]);
  return 1;
}

void comparisons_listen(const struct comparison_listener *listener) {
  /* Memcheck would take a listener's look at an uninitialised operand for the program's. */
  if (process.under_memcheck || listener == current_listener()) return;
  bool had_one = __atomic_exchange_n(&comparisons_listener, listener, __ATOMIC_ACQ_REL);
  if (had_one != (listener != NULL)) dl_iterate_phdr(switch_sites, NULL);
}

void comparisons_add_module(const struct rettoken_module *module) {
  if (current_listener()) dl_iterate_phdr(switch_sites, (void *)module);
}

/* A switch among small numbers is mostly an interpreter's or a state machine's, and runs often. */
static void tell_switch(const struct comparison_listener *listener,
                        struct integer_comparison *comparison, const uint64_t *table) {
  uint64_t count = table[0];
  if ((comparison->first | table[count]) <= UINT8_MAX) return;
  comparison->relation = RELATION_EQUAL;
  for (uint64_t i = 1; i <= count; i++, comparison->site++) {
    comparison->second = table[i];
    listener->integers(comparison);
  }
}

void comparisons_tell_site(const struct site_arguments *arguments) {
  const struct comparison_listener *listener = current_listener();
  if (UNLIKELY(!listener)) return;
  unsigned description = arguments->description, size = description >> RETTOKEN_SITE_SIZE_SHIFT;
  if (UNLIKELY(description & RETTOKEN_SITE_BYTES)) {
    comparisons_tell_memory(arguments->return_address, (const void *)arguments->first,
                            (const void *)arguments->second, size);
    return;
  }
  uint64_t mask = UINT64_MAX >> (64 - 8 * size);
  struct integer_comparison comparison = {
      arguments->return_address, arguments->first & mask, arguments->second & mask, size,
      description & (RETTOKEN_EQUAL | RETTOKEN_GREATER | RETTOKEN_LESS)};
  if (UNLIKELY(description & RETTOKEN_SITE_SWITCH))
    tell_switch(listener, &comparison, (const uint64_t *)arguments->second);
  else
    listener->integers(&comparison);
}

static void tell_bytes(struct bytes_comparison comparison) {
  const struct comparison_listener *listener = current_listener();
  if (listener) listener->bytes(&comparison);
}

/* The number of bytes from `start` to the end of the page that holds start[index]. */
static size_t to_end_of_page(const void *start, size_t index) {
  return align_up((uintptr_t)start + index + 1, PAGE_BYTES) - (uintptr_t)start;
}

/* Programs do pass memcmp a size that only one of the operands has, and get away with it. */
void comparisons_tell_memory(uintptr_t site, const void *first, const void *second, size_t size) {
  const uint8_t *a = first, *b = second;
  if (!size) return;
  if (size > lesser(to_end_of_page(a, 0), to_end_of_page(b, 0))) {
    size_t same = 0;
    while (same < size - 1 && a[same] == b[same]) same++;
    size = lesser(size, lesser(to_end_of_page(a, same), to_end_of_page(b, same)));
  }
  tell_bytes((struct bytes_comparison){site, a, b, size, size, BYTES_COMPARED});
}

/* A string need not have a terminator, if a comparison is sure to stop before its end. */
static size_t length_of(const char *text, size_t limit, size_t known) {
  limit = lesser(limit, lesser(known + LONGEST_TEXT, to_end_of_page(text, known)));
  while (known < limit && text[known]) known++;
  return known;
}

void comparisons_tell_text(uintptr_t site, const char *first, const char *second, size_t limit,
                           size_t known) {
  if (!limit) return;
  size_t first_size = length_of(first, limit, known), second_size = length_of(second, limit, known);
  /* Where the limit ends both, no terminator is compared. */
  bool is_cut = first_size == limit && second_size == limit;
  tell_bytes((struct bytes_comparison){site, (const uint8_t *)first, (const uint8_t *)second,
                                       first_size, second_size,
                                       is_cut ? BYTES_COMPARED : TEXT_COMPARED});
}

void comparisons_tell_search(uintptr_t site, const void *whole, size_t whole_size, const void *part,
                             size_t part_size) {
  if (part_size)
    tell_bytes((struct bytes_comparison){site, whole, part, whole_size, part_size, BYTES_SEARCHED});
}

void comparisons_tell_text_search(uintptr_t site, const char *whole, const char *part) {
  if (*part)
    comparisons_tell_search(site, whole, length_of(whole, SIZE_MAX, 0), part,
                            length_of(part, SIZE_MAX, 0));
}
