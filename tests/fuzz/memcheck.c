/* The input is what Valgrind wrote. Each error in it must give a report that triage can read, and
 * its excerpt must give the same reports. It is read as a log of suspects, and as a name, too. */
#include "harness.h"

#include "../../loader/findings/suspects.h"
#include "../../loader/replay/memcheck_output.h"

static char *reports_of(const struct memcheck_output *output) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  assert(out);
  for (size_t i = 0; i < output->error_count; i++) uninit_error_print(out, &output->errors[i], "");
  fclose(out);
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size);
  struct memcheck_output whole = memcheck_output_read(text),
                         part = memcheck_output_read(whole.excerpt);
  char *reports = reports_of(&whole), *again = reports_of(&part);
  assert(whole.error_count <= MOST_ERRORS && whole.module_count == part.module_count);
  assert(strcmp(reports, again) == 0 && strcmp(whole.excerpt, part.excerpt) == 0);
  assert(report_has_finding(reports) == (whole.error_count > 0));
  free(again);
  free(reports);
  memcheck_output_free(&part);
  memcheck_output_free(&whole);

  suspect_name_parse(text, &(struct suspect_name){0});
  char *log = text;
  for (struct suspect_log_entry entry; suspect_log_next(&log, &entry);)
    assert(!strchr(entry.place, '\n'));
  free(text);
  return 0;
}
