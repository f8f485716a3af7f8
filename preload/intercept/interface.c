/* What programs call by name: rettoken.h, and the parts of <sanitizer/asan_interface.h> and its
 * kin that mean something here. The plugin's stubs answer 0 for the rest. */
#include "base/options.h"
#include "base/real.h"
#include "base/text.h"
#include "intercept/check.h"
#include "report/output.h"
#include "report/report.h"

#include <string.h>

/* Moves the boundary in a token that follows an object, and pads the word before it. */
static void end_object_at(uintptr_t end) {
  uintptr_t token = align_up(end, 8);
  poison_after(end, token + 8, kind_of(tag_at(token)));
}

PUBLIC_ENTRY(void, rettoken_poison, void *range, size_t size) {
  uintptr_t start = (uintptr_t)range, first = align_up(start, 8), end = align_down(start + size, 8);
  if (first >= end) return;
  check_inside_blocks = true;
  /* A range may have been poisoned before, but it must not reach into a redzone. */
  poison_clear(first, end, RETTOKEN_USER, RETTOKEN_USER);
  check_write((void *)first, end - first);
  if (is_tag(tag_at(align_down(start, 8))))
    poison_fill(first, end, RETTOKEN_USER);
  else
    poison_after(start, end, RETTOKEN_USER);
}

PUBLIC_ENTRY(void, rettoken_unpoison, void *range, size_t size) {
  uintptr_t start = (uintptr_t)range, end = start + size, limit = align_up(end, 8);
  if (!size) return;
  uintptr_t byte = poison_find(start, size);
  if (!byte || !token_is(poison_token_of(byte), RETTOKEN_USER)) return;
  /* Padding counts as poisoned, and reads as zero too. */
  bool last_was_poisoned = poison_find(end - 1, 1);
  for (uintptr_t word = align_down(byte, 8); word < limit; word += 8) {
    uintptr_t padding = is_tag(tag_at(word)) ? 0 : poison_find(word, 8);
    if (padding && token_is(word + 8, RETTOKEN_USER)) {
      memset((void *)padding, 0, word + 8 - padding);
      poison_fill(word + 8, word + 16, RETTOKEN_USER);
    }
  }
  poison_clear(align_down(start, 8), limit, RETTOKEN_USER, RETTOKEN_USER);
  if (last_was_poisoned && end != limit && sys_readable(limit) && token_is(limit, RETTOKEN_USER))
    end_object_at(end);
}

/* These promise to keep the memory's contents, which poison in band cannot. */
PUBLIC_ENTRY(void, __asan_poison_memory_region, const void *start, size_t size) {
  (void)start, (void)size;
}
PUBLIC_ENTRY(void, __asan_unpoison_memory_region, const void *start, size_t size) {
  (void)start, (void)size;
}

PUBLIC_ENTRY(void *, __asan_region_is_poisoned, const void *range, size_t size) {
  uintptr_t start = (uintptr_t)range;
  for (size_t done = 0; done < size;) {
    uintptr_t at = start + done;
    size_t part = lesser(size - done, PAGE_BYTES - at % PAGE_BYTES);
    uintptr_t byte = sys_readable(at) ? check_find(at, part) : heap_protects(at) ? at : 0;
    if (byte) return (void *)byte;
    done += part;
  }
  return NULL;
}

PUBLIC_ENTRY(int, __asan_address_is_poisoned, const void *address) {
  return entry___asan_region_is_poisoned(address, 1) != NULL;
}

PUBLIC_ENTRY(void, __asan_describe_address, const void *address) {
  report_print_address((uintptr_t)address);
}
PUBLIC_ENTRY(void, __sanitizer_print_stack_trace, void) { report_print_stack(); }

PUBLIC_ENTRY(void, __asan_set_error_report_callback, void (*callback)(const char *)) {
  report_text_callback = callback;
}
PUBLIC_ENTRY(void, __asan_set_death_callback, void (*callback)(void)) {
  report_death_callback = callback;
}
PUBLIC_ENTRY(void, __sanitizer_set_death_callback, void (*callback)(void)) {
  report_death_callback = callback;
}

PUBLIC_ENTRY(void, __sanitizer_set_report_fd, void *fd) { output_use_descriptor((int)(long)fd); }
PUBLIC_ENTRY(void, __sanitizer_set_report_path, const char *path) {
  struct text text = text_on(options.log_path, sizeof options.log_path);
  text_add(&text, "%s", path ?: "");
}

PUBLIC_ENTRY(int, __sanitizer_get_ownership, const void *pointer) {
  struct block block;
  return sys_readable((uintptr_t)pointer - 8) && heap_block_at(pointer, &block) &&
         block.family != FAMILY_FREED;
}
PUBLIC_ENTRY(size_t, __sanitizer_get_allocated_size, const void *pointer) {
  struct block block;
  if (!pointer) return 0;
  if (!heap_block_at(pointer, &block) || block.family == FAMILY_FREED)
    report_not_owned("__sanitizer_get_allocated_size", pointer);
  return block.size;
}
PUBLIC_ENTRY(size_t, __sanitizer_get_estimated_allocated_size, size_t size) { return size; }

/* Annotations are ignored, so they are never wrong. */
PUBLIC_ENTRY(int, __sanitizer_verify_contiguous_container, const void *start, const void *middle,
             const void *end) {
  (void)start, (void)middle, (void)end;
  return 1;
}

#define UNALIGNED(bits)                                                                            \
  PUBLIC_ENTRY(uint##bits##_t, __sanitizer_unaligned_load##bits, const void *from) {               \
    uint##bits##_t value;                                                                          \
    check_read(from, sizeof value);                                                                \
    memcpy(&value, from, sizeof value);                                                            \
    return value;                                                                                  \
  }                                                                                                \
  PUBLIC_ENTRY(void, __sanitizer_unaligned_store##bits, void *to, uint##bits##_t value) {          \
    check_write(to, sizeof value);                                                                 \
    memcpy(to, &value, sizeof value);                                                              \
  }
UNALIGNED(16)
UNALIGNED(32)
UNALIGNED(64)
