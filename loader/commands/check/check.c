#include "commands/check/check.h"

#include "commands/check/sieve.h"
#include "findings/known.h"
#include "options/corpus_syntax.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <string.h>

/* A check that finds nothing leaves no folder behind, but brings an earlier one up to date. */
static const char *usual_results(const struct inputs *failed, bool compares) {
  if (!failed->added && !compares && !is_folder(CHECK_RESULTS)) return NULL;
  if (folder_make(CHECK_RESULTS)) return CHECK_RESULTS;
  note("cannot write to " CHECK_RESULTS ": %s; to keep the reports, name a folder with -o",
       strerror(errno));
  return NULL;
}

static void print_totals(FILE *out, const struct triage_result *result, size_t done,
                         size_t unreadable) {
  if (result->bugs)
    fprintf(out, "%zu bug%s in", result->bugs, plural(result->bugs));
  else if (result->skipped || result->slow || unreadable)
    fputs("No verdict on", out);
  else
    fprintf(out, "No %sbugs in", result->ignored ? "further " : "");
  fprintf(out, " %zu input%s", done + unreadable, plural(done + unreadable));
  const struct {
    size_t count;
    const char *label;
  } parts[] = {{result->failing, "failing"},
               {result->not_reproduced, "failed, but not again alone"},
               {result->slow, "timed out, but not again alone (try a longer -t)"},
               {result->skipped - result->not_reproduced, "skipped"},
               {unreadable, "unreadable"},
               {result->ignored, result->ignored == 1 ? "bug ignored" : "bugs ignored"}};
  for (size_t i = 0; i < LENGTH_OF(parts); i++)
    if (parts[i].count) fprintf(out, "; %zu %s", parts[i].count, parts[i].label);
  fputs(".\n", out);
}

int check_command(char **words) {
  failure_status = STATUS_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &check_syntax, words)) return 0;
  bool json = line.given[CHECK_JSON], sarif = line.given[CHECK_SARIF];
  if (json && sarif)
    fail(STATUS_USAGE, "choose --json or --sarif; the folder of -o gets both in any case");
  struct corpus_command command = {.corpus.with_hangs = true,
                                   .request = {.format = json    ? FORMAT_JSON
                                                         : sarif ? FORMAT_SARIF
                                                                 : FORMAT_TEXT,
                                               .results = line.given[CHECK_OUTPUT],
                                               .baseline = line.given[CHECK_BASELINE],
                                               .command_checked = true,
                                               .quiet = true}};
  struct triage_request *request = &command.request;
  corpus_command_read(&command, &line);
  command.invocation.leaks = line.given[CHECK_LEAKS] || command.failed.settings.leaks;
  /* A mistake in these two must not show only after all the runs. */
  if (request->baseline) known_bugs_read(known_bugs_file(request->baseline));
  if (request->results && !folder_make(request->results))
    fail(STATUS_FAILED, "cannot write to %s: %s; name another folder with -o", request->results,
         strerror(errno));

  corpus_command_try(&command);
  size_t done = sieve_corpus(&command), unreadable = command.corpus.unreadable;
  if (!request->results) request->results = usual_results(&command.failed, request->baseline);
  struct triage_result result = triage_run(request);
  print_totals(json || sarif ? stderr : stdout, &result, done, unreadable);
  if (result.bugs || result.not_reproduced) return STATUS_BUGS;
  return result.skipped || result.slow || unreadable ? STATUS_TROUBLE : STATUS_CLEAN;
}
