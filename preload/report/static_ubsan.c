/* Linked ahead of a static libubsan, whose own empty __ubsan_on_report would hide the runtime's.
 * Both are weak, so the first one wins, and a program may still define its own. */
#include "report/ubsan.h"
#include "rettoken-abi.h"

ubsan_describer __ubsan_get_current_report_data __attribute__((weak));
ubsan_death_setter __sanitizer_set_death_callback __attribute__((weak));
void note_finding(ubsan_describer *describe,
                  const void *caller) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_ubsan_finding")
    __attribute__((weak));

void __ubsan_on_report(void);
__attribute__((weak)) void __ubsan_on_report(void) {
  if (note_finding) note_finding(__ubsan_get_current_report_data, __builtin_return_address(0));
}

static void on_death(void) {
  if (note_finding) note_finding(0, __builtin_return_address(0));
}

/* See report/ubsan.c. */
__attribute__((constructor)) static void watch_for_death(void) {
  if (__ubsan_get_current_report_data && __sanitizer_set_death_callback)
    __sanitizer_set_death_callback(on_death);
}
