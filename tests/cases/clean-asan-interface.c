// Calls what programs use of AddressSanitizer's headers.
// expect: clean
#include "cases.h"
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

static void ignore(const char *report) {}
int main(void) {
  static char global[13];
  char local[13], *block = malloc(13), *objects[] = {global, local, block}, text[256];
  for (int i = 0; i < 3; i++) {
    char *object = objects[i];
    CHECK(!__asan_address_is_poisoned(object + 12) && __asan_address_is_poisoned(object + 13));
    CHECK(!__asan_region_is_poisoned(object, 13) && !__asan_region_is_poisoned(object + 13, 0));
    CHECK(__asan_region_is_poisoned(object + 2, 20) == object + 13);
  }
  char *vector = malloc(64);
  __sanitizer_annotate_contiguous_container(vector, vector + 64, vector + 64, vector + 8);
  __sanitizer_annotate_contiguous_container(vector, vector + 64, vector + 8, vector + 64);
  fill(vector, 64);
  __sanitizer_unaligned_store32(block + 9, 5);
  CHECK(__sanitizer_unaligned_load32(block + 9) == 5);
  __lsan_disable(), __lsan_ignore_object(vector), __lsan_enable();
  __lsan_register_root_region(vector, 64), __lsan_unregister_root_region(vector, 64);
  __sanitizer_set_death_callback(sweep), __asan_set_error_report_callback(ignore);
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%p", text, sizeof text);
  __asan_handle_no_return();
  CHECK(!__asan_report_present() && !__asan_get_current_fake_stack());
  free(block);
  CHECK(__asan_address_is_poisoned(block));
  return 0;
}
#else
int main(void) { CHECK(!"__SANITIZE_ADDRESS__ is defined"); }
#endif
