/* The input is what Valgrind wrote. Each use in it must give a report that triage can read, and its
 * excerpt must give the same reports. It is read as a log of suspects, and as a name, too. */
#include "harness.h"

#include "../../loader/findings/suspects.h"
#include "../../loader/replay/memcheck_output.h"

static char *reports_of(const struct transcript *transcript) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  assert(out);
  for (size_t i = 0; i < transcript->use_count; i++) use_print(out, &transcript->uses[i], "");
  fclose(out);
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size);
  struct transcript whole = transcript_read(text), part = transcript_read(whole.excerpt);
  char *reports = reports_of(&whole), *again = reports_of(&part);
  assert(whole.use_count <= MOST_USES && whole.module_count == part.module_count);
  assert(strcmp(reports, again) == 0 && strcmp(whole.excerpt, part.excerpt) == 0);
  assert(report_has_finding(reports) == (whole.use_count > 0));
  free(again);
  free(reports);
  transcript_free(&part);
  transcript_free(&whole);

  suspect_name_parse(text, &(struct suspect_name){0});
  char *log = text;
  for (struct sighting sighting; suspect_log_next(&log, &sighting);)
    assert(!strchr(sighting.place, '\n'));
  free(text);
  return 0;
}
