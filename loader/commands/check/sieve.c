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
#include <unistd.h>

enum { MOST_REPORTS = 256 };

struct sieve {
  struct corpus_command *command;
  size_t done;
};

/* Keeps the first report of each stack, as a campaign does, so that an error that no replay shows
 * is listed all the same. */
static void keep_report(struct inputs *failed, const struct run *run) {
  char *text = format("%s", run->report);
  struct finding finding;
  report_next(&(struct report_reader){.rest = text}, &finding);
  char *name = format("%016" PRIx64 ".txt", stack_hash_of(&finding).prefix[HASHED_FRAMES]);
  char *path = scratch_path(name);
  if (failed->reports.count < MOST_REPORTS && access(path, F_OK) != 0) {
    file_write(path, run->report);
    file_copy(run->input, scratch_path(format("%.16s.input", name)));
    arguments_add(&failed->reports, format("%s", path));
  }
  free(path);
  free(name);
  free(text);
}

static void take_run(const struct run *run, void *context) {
  struct sieve *sieve = context;
  sieve->done++;
  if (run->end == RUN_CLEAN) return;
  inputs_add_failure(&sieve->command->failed, run->input, run->end == RUN_TIMED_OUT);
  if (run->report) keep_report(&sieve->command->failed, run);
}

static void take_replay(const struct replay *replay, void *context) {
  struct sieve *sieve = context;
  struct corpus_command *command = sieve->command;
  if (replay->outcome == OUTCOME_UNREADABLE) {
    corpus_note_unreadable(&command->corpus, replay->input, replay->status);
    return;
  }
  progress_bar("running", ++sieve->done, command->corpus.count);
  if (replay->outcome != OUTCOME_CLEAN)
    inputs_add_failure(&command->failed, replay->input, replay->outcome == OUTCOME_HANG);
}

static void start_anew_for_each(struct sieve *sieve) {
  struct corpus_command *command = sieve->command;
  memory_limit_apply(&command->request);
  struct pool *pool =
      pool_open(&command->invocation, command->request.jobs, REPLAY_PLAIN, take_replay, sieve);
  pool_take_empty(pool);
  corpus_rewind(&command->corpus);
  for (const char *input; (input = corpus_next(&command->corpus));) pool_submit(pool, input, 0);
  pool_drain(pool);
  progress_clear();
}

static void pass_over_run(const struct run *run, void *context) { (void)run, (void)context; }

size_t sieve_corpus(struct corpus_command *command) {
  const struct invocation *invocation = &command->invocation;
  struct sieve sieve = {command, 0};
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
