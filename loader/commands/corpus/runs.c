#include "commands/corpus/runs.h"

#include "commands/triage/memory.h"
#include "elf/binary.h"
#include "engines/afl/client.h"
#include "findings/report.h"
#include "replay/replay.h"
#include "rettoken-abi.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { FIRST_ROOM = 1 << 20, LARGEST_INPUT = 1 << 30 };

/* Reports go to files in the job's folder, so they are seen even where a parent hides the death of
 * its child. */
#define LOG_NAME "rettoken-report"

enum job_state { JOB_IDLE, JOB_STARTING, JOB_RUNNING };

struct job {
  struct progress *progress;
  unsigned number;
  struct afl_client client;
  DIR *folder;
  enum job_state state;
  char *input;
  uint64_t deadline;
};

struct progress {
  const struct runs *runs;
  bool has_loop;
  size_t done;
};

bool runs_are_possible(const struct invocation *invocation) {
  struct binary binary = binary_read(invocation->path);
  return !binary.other_sanitizer && !binary.other_server && (binary.linker || binary.script);
}

const char *runs_suspects_folder(void) { return scratch_path("suspects"); }

static void prepare(const void *context) {
  const struct job *job = context;
  const struct runs *runs = job->progress->runs;
  environment_for_replay(format("%s/" LOG_NAME, job->client.folder), false, false);
  environment_force("abort_on_error=1");
  environment_append("RETTOKEN_OPTIONS", format("suspects=\"%s\"", runs_suspects_folder()));
  memory_limit_apply(&runs->command->request);
  /* In its own loop a harness would keep its state, so a verdict would depend on the order. */
  if (job->progress->has_loop) environment_set_defaults("RETTOKEN_OPTIONS", "executor=reset");
  if (runs->prepare) runs->prepare(job->number, runs->context);
}

static _Noreturn void no_memory(void) {
  fail(STATUS_FAILED, "no System V shared memory for the fork server: %s; try fewer jobs with -j",
       strerror(errno));
}

static void open_job(struct job *job) {
  const char *folder = scratch_path(format("job-%03u", job->number));
  if (!folder_make(folder) || !(job->folder = opendir(folder)))
    fail(STATUS_FAILED, "cannot make %s: %s", folder, strerror(errno));
  job->client = (struct afl_client){.invocation = &job->progress->runs->command->invocation,
                                    .folder = folder,
                                    .prepare = prepare,
                                    .context = job};
  if (!afl_client_open(&job->client) || !afl_client_share_inputs(&job->client, FIRST_ROOM))
    no_memory();
}

/* Empties the job's folder but for the input, since a program may put its output beside that. The
 * result is the run's report, as a new string, or NULL. */
static char *sweep(const struct job *job) {
  char *report = NULL;
  rewinddir(job->folder);
  for (const struct dirent *entry; (entry = readdir(job->folder));) {
    const char *name = entry->d_name;
    if (is_one_of(name, ".|..") || strcmp(name, basename(job->client.input)) == 0) continue;
    char *path = format("%s/%s", job->client.folder, name);
    char *text = !report && after(name, LOG_NAME ".") ? file_head(path, LONGEST_REPORT) : NULL;
    if (text && report_has_finding(text))
      report = text;
    else
      free(text);
    folder_remove(path);
    free(path);
  }
  return report;
}

static void release(struct job *job) {
  free(job->input);
  job->input = NULL;
  job->state = JOB_IDLE;
  progress_bar("running", ++job->progress->done, job->progress->runs->command->corpus.count);
}

static void finish(struct job *job, int status) {
  const struct runs *runs = job->progress->runs;
  bool lost = status == STATUS_UNKNOWN;
  char *report = sweep(job);
  /* A run may have ended by itself just as its time was up. */
  bool hung = job->client.killed && (lost || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
  enum run_end end = hung && !report                         ? RUN_TIMED_OUT
                     : report || lost || WIFSIGNALED(status) ? RUN_FAILED
                                                             : RUN_CLEAN;
  runs->done(&(struct run){job->input, job->number, end, status, report}, runs->context);
  free(report);
  release(job);
}

/* Replaces the server by one with room for the input. Returns an errno value if there can be none.
 */
static int make_room(struct job *job) {
  struct stat status;
  if (stat(job->input, &status) != 0) return errno;
  if (status.st_size > LARGEST_INPUT || job->client.room > LARGEST_INPUT) return EFBIG;
  afl_client_stop(&job->client, true);
  size_t room = 2 * job->client.room;
  while (room < (size_t)status.st_size) room *= 2;
  if (!afl_client_share_inputs(&job->client, room)) no_memory();
  return 0;
}

/* Runs the job's input, or first starts a server for it. */
static void begin(struct job *job) {
  const struct runs *runs = job->progress->runs;
  if (!job->folder) open_job(job);
  job->client.sample = job->input;
  int error = job->client.server ? afl_client_request(&job->client) : 0;
  if (error == EFBIG) error = make_room(job);
  if (error) {
    corpus_note_unreadable(&runs->command->corpus, job->input, error);
    release(job);
    return;
  }
  job->state = job->client.server ? JOB_RUNNING : JOB_STARTING;
  if (job->state == JOB_STARTING) afl_client_launch(&job->client);
  job->deadline = clock_now() + runs->command->invocation.timeout +
                  (job->state == JOB_STARTING ? AFL_ANSWER_MS : 0);
}

static _Noreturn void no_server(struct job *job, const char *why) {
  char *report = sweep(job);
  struct finding finding;
  progress_clear();
  if (report && report_next(&(struct report_reader){.rest = report}, &finding))
    why = format("fails with %s", finding.kind);
  const char *name = *job->client.invocation->words;
  fail(STATUS_FAILED, "%s %s before its fork server starts; `rettoken doctor %s` says more", name,
       why, name);
}

static void take_answer(struct job *job) {
  const struct runs *runs = job->progress->runs;
  if (job->state == JOB_STARTING) {
    if (!afl_client_greet(&job->client)) no_server(job, "ends");
    if (runs->started) runs->started(job->number, runs->context);
    begin(job);
    return;
  }
  int status = STATUS_UNKNOWN;
  enum afl_answer answer = afl_client_collect(&job->client, &status);
  if (answer == AFL_SERVER_GONE) afl_client_stop(&job->client, false);
  if (answer != AFL_RUN_GOES_ON) finish(job, status);
}

static void take_silence(struct job *job) {
  if (job->state == JOB_STARTING) no_server(job, "hangs");
  if (job->client.killed || !job->client.run) {
    job->client.killed = true;
    afl_client_stop(&job->client, false);
    finish(job, STATUS_UNKNOWN);
    return;
  }
  afl_client_kill_run(&job->client);
  job->deadline = clock_now() + AFL_ANSWER_MS;
}

/* Gives each idle job an input, and waits for an answer. Returns false when all are done. */
static bool step(const struct runs *runs, struct job *jobs, struct pollfd *watched) {
  unsigned count = runs->command->request.jobs;
  uint64_t deadline = UINT64_MAX;
  for (unsigned i = 0; i < count; i++) {
    struct job *job = &jobs[i];
    for (const char *input;
         job->state == JOB_IDLE && (input = corpus_next(&runs->command->corpus));) {
      job->input = checked(strdup(input));
      begin(job);
    }
    bool busy = job->state != JOB_IDLE;
    watched[i] = (struct pollfd){.fd = busy ? job->client.status[0] : -1, .events = POLLIN};
    if (busy && job->deadline < deadline) deadline = job->deadline;
  }
  if (deadline == UINT64_MAX) return false;
  child_quit_on(child_wait(watched, count, deadline));
  uint64_t now = clock_now();
  for (unsigned i = 0; i < count; i++) {
    if (watched[i].revents)
      take_answer(&jobs[i]);
    else if (jobs[i].state != JOB_IDLE && now >= jobs[i].deadline)
      take_silence(&jobs[i]);
  }
  return true;
}

void runs_make(const struct runs *runs) {
  unsigned count = runs->command->request.jobs;
  struct progress progress = {
      runs, binary_read(runs->command->invocation.path).flags & RETTOKEN_UNIT_LOOP, 0};
  struct job *jobs = checked(calloc(count, sizeof *jobs));
  struct pollfd *watched = checked(calloc(count + 1, sizeof *watched));
  for (unsigned i = 0; i < count; i++) jobs[i] = (struct job){&progress, .number = i};
  corpus_rewind(&runs->command->corpus);
  while (step(runs, jobs, watched)) continue;
  progress_clear();
  for (struct job *job = jobs; job < jobs + count; job++) {
    if (job->client.server) afl_client_stop(&job->client, true);
    if (job->folder) closedir(job->folder);
  }
  free(watched);
  free(jobs);
}
