#include "engines/libfuzzer/findings.h"

#include "findings/report.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void keep(const char *artifact, void *context) {
  struct libfuzzer_findings *findings = context;
  tally_add(&findings->kept, hash_text(HASH_START, artifact));
}

void libfuzzer_findings_keep_all(struct libfuzzer_findings *findings, const char *folder) {
  folder_each(folder, "*", keep, findings);
}

/* Time and memory can run out for what earlier inputs or other processes did, with no bug at the
 * place that is reported. A leak is reported for whichever input comes next. An abort by
 * UBSan would be listed a second time, under the wrong kind. */
static bool proves_a_bug(const char *report) {
  char *text = checked(strdup(report));
  struct finding finding;
  bool proves = report_next(&(struct report_reader){.rest = text}, &finding) &&
                !is_one_of(finding.kind, "timeout|out-of-memory|" LEAK_KIND) &&
                !(is_one_of(finding.kind, "ABRT") && strstr(report, "/libubsan.so"));
  free(text);
  return proves;
}

/* A crash may depend on the inputs that the process ran before. Triage then lists it from its
 * report, which goes where the runtime leaves those of other fuzzers. */
static void keep_report(const struct libfuzzer_findings *findings, const char *artifact,
                        const struct libfuzzer_output *output) {
  struct stat program;
  if (!output->report || !proves_a_bug(output->report) || stat(findings->program, &program) != 0)
    return;
  uint64_t key = hash_number(output->place, nanoseconds(program.st_mtim));
  const char *folder = format("%s/reports", findings->campaign);
  const char *report = format("%s/%016" PRIx64 ".txt", folder, key);
  if (!folder_make(folder) || access(report, F_OK) == 0) return;
  file_copy(artifact, format("%s/%016" PRIx64 ".input", folder, key));
  file_write(report, output->report);
}

void libfuzzer_findings_take(struct libfuzzer_findings *findings, const char *artifact,
                             const struct libfuzzer_output *output) {
  size_t times = tally_add(&findings->places, output->place);
  if (times == 1) keep_report(findings, artifact, output);
  if ((times & (times - 1)) == 0)
    keep(artifact, findings);
  else if (!tally_has(&findings->kept, hash_text(HASH_START, artifact)))
    unlink(artifact);
}
