#include "replay/reports.h"

#include "findings/report.h"
#include "replay/replay.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* How libFuzzer ends after a report of its own. */
enum { LIBFUZZER_TIMEOUT = 70, LIBFUZZER_OUT_OF_MEMORY = 71, LIBFUZZER_ERROR = 77 };

bool report_is_timeout(const char *report) {
  char *copy = checked(strdup(report));
  struct finding finding;
  report_next(&(struct report_reader){.rest = copy}, &finding);
  free(copy);
  return is_one_of(finding.kind, TIMEOUT_KIND);
}

struct logs {
  char *report;
  long author;
  bool timeout;
};

/* Picks a report if several processes left one. An error goes before a timeout. Otherwise it takes
 * that of the highest process id, the youngest, since the others may only have passed its failure
 * on, or waited for it. */
static void consider_log(const char *path, void *context) {
  struct logs *best = context, log = {.report = file_head(path, LONGEST_REPORT),
                                      .author = strtol(strrchr(path, '.') + 1, NULL, 10)};
  if (log.report && report_has_finding(log.report)) {
    log.timeout = report_is_timeout(log.report);
    if (!best->report ||
        (log.timeout == best->timeout ? log.author > best->author : best->timeout)) {
      free(best->report);
      *best = log;
      return;
    }
  }
  free(log.report);
}

char *report_in_logs(const char *folder) {
  struct logs logs = {0};
  folder_each(folder, LOG_NAME ".*", consider_log, &logs);
  return logs.report;
}

static void take_log(const char *path, void *context) {
  char **text = context;
  if (!*text) *text = file_head(path, LONGEST_REPORT);
}

/* libFuzzer names the error on stderr, but has the sanitizer print the stack, which goes to the
 * log. */
static char *report_of_libfuzzer(const char *folder, char *errors) {
  char *start = strstr(errors, LIBFUZZER_ERROR_MARK), *stack = NULL;
  if (!start) return NULL;
  while (start > errors && start[-1] != '\n') start--;
  folder_each(folder, LOG_NAME ".*", take_log, (void *)&stack);
  int line = (int)strcspn(start, "\n");
  char *report = format("%.*s\n%s%s", line, start, stack ?: "", start + line + !!start[line]);
  free(stack);
  *start = 0;
  return report;
}

char *report_of_ending(const char *folder, int status, char *errors) {
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  if (code == LIBFUZZER_TIMEOUT || code == LIBFUZZER_OUT_OF_MEMORY || code == LIBFUZZER_ERROR)
    return report_of_libfuzzer(folder, errors);
  if (WIFEXITED(status) && code != REPORTED_STATUS) return NULL;
  /* A program that has dropped its rights cannot write the log, and reports to stderr. */
  if (report_has_finding(errors)) {
    char *report = checked(strdup(errors));
    *errors = 0;
    return report;
  }
  if (WIFEXITED(status)) return NULL;
  char *name = child_describe(status), *report = format(BARE_SIGNAL_LINE "%s.\n", name + 3);
  free(name);
  return report;
}
