#include "commands/check/sieve.h"

#include "commands/corpus/runs.h"
#include "commands/triage/memory.h"
#include "elf/binary.h"
#include "findings/signature.h"
#include "replay/replay.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_REPORTS = 256 };

struct sieve {
  struct corpus_command *command;
  size_t done, empty;
};

/* Keeps the first report of each stack, as a campaign does, so that an error that no replay shows
 * is listed all the same. */
static void keep_report(struct inputs *failed, const char *input, const char *report) {
  char *text = format("%s", report);
  struct finding finding;
  if (!report_next(&(struct report_reader){.rest = text}, &finding)) finding = (struct finding){0};
  char *name = format("%016" PRIx64 ".txt", stack_hash_of(&finding).prefix[HASHED_FRAMES]);
  char *path = scratch_path(name);
  if (failed->reports.count < MOST_REPORTS && access(path, F_OK) != 0) {
    file_write(path, report);
    file_copy(input, scratch_path(format("%.16s.input", name)));
    arguments_add(&failed->reports, format("%s", path));
  }
  free(path);
  free(name);
  free(text);
}

static void take_failure(struct sieve *sieve, const char *input, const char *report, bool hung) {
  inputs_add_failure(&sieve->command->failed, input, hung);
  if (report && !hung) keep_report(&sieve->command->failed, input, report);
}

static void take_success(struct sieve *sieve, const char *input) {
  BUFFER_EACH(&sieve->command->trial_failures, struct trial_failure, earlier) {
    if (strcmp(earlier->input, input) == 0)
      take_failure(sieve, input, earlier->report, earlier->timed_out);
  }
}

static void take_run(const struct run *run, void *context) {
  struct sieve *sieve = context;
  sieve->done++;
  if (run->end == RUN_CLEAN)
    take_success(sieve, run->input);
  else
    take_failure(sieve, run->input, run->report, run->end == RUN_TIMED_OUT);
}

static void take_replay(const struct replay *replay, void *context) {
  struct sieve *sieve = context;
  struct corpus_command *command = sieve->command;
  if (replay->outcome == OUTCOME_UNREADABLE) {
    corpus_note_unreadable(&command->corpus, replay->input, replay->status);
    return;
  }
  if (replay->outcome == OUTCOME_EMPTY) {
    sieve->empty++;
    return;
  }
  progress_bar("running", ++sieve->done, command->corpus.count);
  if (replay->outcome == OUTCOME_CLEAN)
    take_success(sieve, replay->input);
  else
    take_failure(sieve, replay->input, replay->report, replay->outcome == OUTCOME_HANG);
}

static void start_anew_for_each(struct sieve *sieve) {
  struct corpus_command *command = sieve->command;
  memory_limit_apply(&command->request);
  struct pool *pool =
      pool_open(&command->invocation, command->request.jobs, REPLAY_PLAIN, take_replay, sieve);
  corpus_rewind(&command->corpus);
  for (const char *input; (input = corpus_next(&command->corpus));) pool_submit(pool, input, 0);
  pool_drain(pool);
  progress_clear();
  if (sieve->empty) note("passed over %zu empty input%s", sieve->empty, plural(sieve->empty));
}

static void pass_over_run(const struct run *run, void *context) { (void)run, (void)context; }

size_t sieve_corpus(struct corpus_command *command) {
  const struct invocation *invocation = &command->invocation;
  struct sieve sieve = {.command = command};
  struct binary binary = binary_read(invocation->path);
  bool has_server = runs_are_possible(invocation), by_reset = has_server && !invocation->leaks;
  if (!has_server)
    note("%s lacks rettoken's fork server, so it is started anew for each input",
         *invocation->words);
  if (!by_reset) start_anew_for_each(&sieve);
  /* Only the fork server saves the suspects of mode uninit. */
  if (by_reset || (has_server && binary_mode(&binary)->probes))
    runs_make(&(struct runs){command, .done = by_reset ? take_run : pass_over_run, &sieve});
  inputs_add_suspects(&command->failed, runs_suspects_folder());
  return sieve.done;
}
