/* What programs call by name: the parts of <sanitizer/asan_interface.h> and its
 * kin that mean something here. The plugin's stubs answer 0 for the rest. */
#include "base/real.h"
#include "common/options.h"
#include "common/text.h"
#include "intercept/check.h"
#include "pools/pools.h"
#include "report/output.h"
#include "report/report.h"

#include <string.h>

PUBLIC_ENTRY(void *, __asan_region_is_poisoned, const void *range, size_t size) {
  uintptr_t start = (uintptr_t)range;
  uintptr_t deferred = pools_find_deferred(start, size);
  if (deferred) size = deferred - start;
  for (size_t done = 0; done < size;) {
    uintptr_t at = start + done;
    size_t part = lesser(size - done, PAGE_BYTES - at % PAGE_BYTES);
    uintptr_t byte = sys_readable(at) ? check_find(at, part) : heap_protects(at) ? at : 0;
    if (byte) return (void *)byte;
    done += part;
  }
  return (void *)deferred;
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
  if (heap_block_at(pointer, &block) && block.family != FAMILY_FREED) return block.size;
  report_not_owned("__sanitizer_get_allocated_size", pointer);
  return 0;
}
PUBLIC_ENTRY(size_t, __sanitizer_get_estimated_allocated_size, size_t size) { return size; }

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
