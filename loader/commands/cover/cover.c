#include "commands/cover/cover.h"

#include "commands/corpus/command.h"
#include "commands/corpus/runs.h"
#include "commands/cover/lcov.h"
#include "commands/cover/ledger.h"
#include "commands/cover/summary.h"
#include "commands/triage/ignoring.h"
#include "findings/report.h"
#include "findings/symbolize.h"
#include "lines/frontier.h"
#include "lines/reach.h"
#include "options/corpus_syntax.h"
#include "target/environment.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BRANCHES = 100000 };

struct cover {
  struct corpus_command command;
  const char *ignore; /* the file of known bugs to run past, or NULL */
  struct modules modules;
  struct job_ledger *ledgers; /* by job */
  struct reach reach;
  struct buffer counted; /* of pointers to nodes, in the last run */
  size_t ends[RUN_TIMED_OUT + 1];
};

static void prepare_server(unsigned job, void *context) {
  const struct cover *cover = context;
  ledger_announce(&cover->ledgers[job]);
  if (cover->ignore) environment_append("RETTOKEN_OPTIONS", format("ignore=\"%s\"", cover->ignore));
}

/* What the start-up has counted is part of each run. */
static void take_start_up(unsigned job, void *context) {
  struct cover *cover = context;
  struct job_ledger *ledger = &cover->ledgers[job];
  ledger->start_up.size = 0;
  ledger_collect(ledger, &cover->modules, &ledger->start_up);
}

/* Counters do not show where in a block a run has failed, but its report does. */
static void take_stack(struct cover *cover, const char *report) {
  char *text = symbolize_report(report);
  struct finding finding;
  if (!report_next(&(struct report_reader){.rest = text}, &finding)) finding.depth = 0;
  for (const struct frame *frame = finding.frames; frame < finding.frames + finding.depth;
       frame++) {
    struct source_line *line =
        frame->file ? source_find_line(&cover->modules.graph.source, frame->file, frame->line)
                    : NULL;
    if (line) reach_add_frame(&cover->reach, line);
  }
  free(text);
}

static void take_run(const struct run *run, void *context) {
  struct cover *cover = context;
  struct job_ledger *ledger = &cover->ledgers[run->job];
  cover->ends[run->end]++;
  cover->counted.size = 0;
  buffer_add(&cover->counted, ledger->start_up.bytes, ledger->start_up.size);
  ledger_collect(ledger, &cover->modules, &cover->counted);
  reach_begin(&cover->reach, run->end == RUN_FAILED || run->end == RUN_TIMED_OUT);
  BUFFER_EACH(&cover->counted, struct node *, node) { reach_add(&cover->reach, *node); }
  if (run->report) take_stack(cover, run->report);
  reach_end(&cover->reach);
}

static void run_corpus(struct cover *cover) {
  struct corpus_command *command = &cover->command;
  if (!runs_are_possible(&command->invocation))
    fail(STATUS_FAILED,
         "%s cannot take rettoken's runtime; build it with rettoken-gcc, and link it dynamically",
         *command->invocation.words);
  corpus_command_try(command);
  cover->reach.graph = &cover->modules.graph;
  cover->ignore = ignoring_gather(&command->request).file;
  cover->ledgers = checked(calloc(command->request.jobs, sizeof *cover->ledgers));
  for (unsigned i = 0; i < command->request.jobs; i++) ledger_open(&cover->ledgers[i]);
  runs_make(&(struct runs){command, prepare_server, take_start_up, take_run, cover});
  modules_require_tables(&cover->modules, *command->invocation.words);
  size_t failed = cover->ends[RUN_FAILED], hung = cover->ends[RUN_TIMED_OUT];
  if (failed || hung)
    note("%zu input%s failed and %zu timed out; each counts as far as it came, and `rettoken "
         "check` reports them",
         failed, plural(failed), hung);
}

/* A mistake here must not show only after all the runs. */
static void require_outputs(const char *lcov, const char *html) {
  if (lcov && !is_one_of(lcov, "-")) {
    errno = EISDIR;
    if (is_folder(lcov) || (access(lcov, W_OK) && access(dirname(format("%s", lcov)), W_OK | X_OK)))
      fail(STATUS_FAILED, "cannot write %s: %s", lcov, strerror(errno));
  }
  if (html && !folder_make(html))
    fail(STATUS_FAILED, "cannot write to %s: %s", html, strerror(errno));
}

static void write_lcov(const char *path, const struct source *source) {
  FILE *out = is_one_of(path, "-") ? stdout : fopen(path, "we");
  if (!out) fail(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
  lcov_print(out, source);
  if (out != stdout) file_close_stream(out, path);
}

int cover_command(char **words) {
  failure_status = STATUS_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &cover_syntax, words)) return 0;
  const char *lcov = line.given[COVER_LCOV], *html = line.given[COVER_HTML];
  const char *genhtml = html ? lcov_require_genhtml() : NULL, *root = line.given[COVER_SOURCE];
  unsigned branches = cmdline_number(&line, COVER_BRANCHES, MOST_BRANCHES);
  if (root && !is_folder(root)) fail(STATUS_USAGE, "--source=%s is not a folder", root);

  struct cover cover = {0};
  struct source *source = &cover.modules.graph.source;
  corpus_command_read(&cover.command, &line);
  require_outputs(lcov, html);
  source->root = root ? path_in(NULL, root) : cover.command.invocation.directory;
  run_corpus(&cover);
  source_sort(source);
  if (!source->files.size)
    fail(STATUS_FAILED, "all instrumented code is in system headers, whose lines are not recorded");

  struct buffer ways = frontier_find(&cover.modules.graph, branches);
  bool piped = lcov && is_one_of(lcov, "-");
  if (lcov && !piped) write_lcov(lcov, source);
  if (html) lcov_write_html(genhtml, html, source);
  scratch_remove(); /* now, since a reader that stops early ends us with SIGPIPE */
  if (piped) write_lcov(lcov, source);
  summary_print(piped ? stderr : stdout, source, &ways, cover.reach.run);
  if (html) say(piped ? stderr : stdout, "The pages start at %s/index.html", html);
  size_t unreadable = cover.command.corpus.unreadable;
  if (unreadable) note("%zu unreadable input%s left out", unreadable, plural(unreadable));
  return 0;
}
