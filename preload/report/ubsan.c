/* Makes a finding of GCC's UBSan a crash under a fuzzer. UBSan itself may be set to carry on, or to
 * exit with a status that no fuzzer counts.
 *
 * UBSan calls __ubsan_on_report for each finding before it prints it. The shared libubsan finds the
 * definition here; a static one needs that in static_ubsan.c.
 *
 * UBSan reads its options only at the first finding, and exits there if they are faulty. Its death
 * callback catches that case, though without the finding's text. */
#include "report/ubsan.h"

#include "base/process.h"
#include "base/real.h"
#include "report/output.h"
#include "report/recovery.h"
#include "report/writer.h"

EXPORT ubsan_describer __ubsan_get_current_report_data __attribute__((weak));

struct finding {
  const char *check, *message, *file;
  unsigned line, column;
};

static void print_finding(const void *details) {
  const struct finding *finding = details;
  const char *message = finding->message;
  /* UBSan prints the first letter small, but hands it out as a capital. */
  int first = *message >= 'A' && *message <= 'Z' ? *message - 'A' + 'a' : *message;
  output("%s:%u:%u: runtime error: %c%s\n", finding->file, finding->line, finding->column, first,
         message + (first != 0));
  writer_print_stack();
}

/* The summary names the check, as UBSan's own does with report_error_type=1. */
ENTRY(void, __rettoken_ubsan_finding, ubsan_describer *describe, const void *caller) {
  /* libFuzzer saves the input in this callback. */
  if (process.by_libfuzzer && !describe && report_death_callback) report_death_callback();
  if (!process.fuzzed) return;
  struct finding finding = {"undefined-behavior", "undefined behavior", "<unknown>", 0, 0};
  char *address;
  if (describe)
    describe(&finding.check, &finding.message, &finding.file, &finding.line, &finding.column,
             &address);
  /* Without a finding to describe, UBSan is about to exit. */
  if (recovery_ignores(finding.check, NULL)) {
    if (!describe) recovery_end_run(true);
    return;
  }
  writer_report_ubsan(finding.check, print_finding, &finding, (uintptr_t)caller);
}

static void on_ubsan_death(void) {
  entry___rettoken_ubsan_finding(NULL, __builtin_return_address(0));
}

__attribute__((constructor)) static void watch_for_ubsan_death(void) {
  if (!__ubsan_get_current_report_data) return;
  ubsan_death_setter *set_callback = real_find("__sanitizer_set_death_callback");
  if (set_callback) set_callback(on_ubsan_death);
}

REPLACE(void, __ubsan_on_report, void) {
  entry___rettoken_ubsan_finding(__ubsan_get_current_report_data, __builtin_return_address(0));
  /* A library of the program's may listen too. */
  void (*next)(void) = real_find("__ubsan_on_report");
  if (next) next();
}
