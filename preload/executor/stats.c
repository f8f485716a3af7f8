#include "executor/stats.h"

#include "base/mode.h"
#include "base/process.h"
#include "common/options.h"
#include "common/text.h"
#include "executor/observer.h"
#include "executor/policy.h"
#include "executor/ration.h"
#include "server/descriptors.h"
#include "server/shared.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

static int file = -1;

void stats_open(void) {
  if (!options.stats[0]) return;
  long fd = SYS(open, options.stats,
                O_WRONLY | O_CREAT | O_CLOEXEC | (shared->greeted ? 0 : O_TRUNC), 0666);
  if (fd < 0)
    sys_fatal("RETTOKEN_OPTIONS: cannot write stats=%s (error %ld); check that its folder exists",
              options.stats, -fd);
  file = descriptors_make_own(fd);
}

void stats_begin_run(void) {
  if (UNLIKELY(file >= 0)) shared->run_began = sys_now();
}

static void note_time(int status, bool was_cut) {
  enum run_end end = was_cut                       ? RUN_CUT_SHORT
                     : !WIFSIGNALED(status)        ? RUN_NORMAL
                     : WTERMSIG(status) == SIGKILL ? RUN_TIMED_OUT
                                                   : RUN_CRASHED;
  shared->spent[end].runs++;
  shared->spent[end].nanoseconds += sys_now() - shared->run_began;
}

static void add_times(struct text *text) {
  static const char *const names[] = {[RUN_NORMAL] = "normal", "crashed", "timed_out", "cut_short"};
  for (size_t end = 0; end < COUNT_OF(names); end++)
    text_add(text, "%s_runs: %lu\n%s_ms: %lu\n", names[end], shared->spent[end].runs, names[end],
             shared->spent[end].nanoseconds / 1000000);
}

void stats_note_not_reset(const struct cause *cause) {
  struct tally *tally = shared->not_reset, *last = tally + COUNT_OF(shared->not_reset) - 1;
  size_t size = strlen(cause->name) + 1;
  while (tally < last && tally->count && memcmp(tally->first.name, cause->name, size) != 0) tally++;
  if (tally->count++ == 0) tally->first = tally < last ? *cause : (struct cause){.name = "other"};
}

static void add_causes(struct text *text) {
  for (size_t i = 0; i < COUNT_OF(shared->not_reset) && shared->not_reset[i].count; i++) {
    const struct cause *cause = &shared->not_reset[i].first;
    text_add(text, "not_reset_%s: %lu\n", cause->name, shared->not_reset[i].count);
    if (cause->detail[0]) text_add(text, "first_%s: %s\n", cause->name, cause->detail);
  }
}

void stats_end_run(int wait_status, bool was_cut) {
  if (LIKELY(file < 0)) return;
  note_time(wait_status, was_cut);
  stats_write();
}

void stats_write(void) {
  if (LIKELY(file < 0)) return;
  static const char *const names[] = {[BY_FORK] = "fork", [BY_RESET] = "reset", [BY_LOOP] = "loop"};
  static const char *const tiers[] = {[HEAP_1G] = "1G", "4G", "8G", "16G", "unlimited"};
  const struct counts *counts = &shared->counts;
  char buffer[8192];
  struct text text = text_on(buffer, sizeof buffer);
  text_add(
      &text,
      "executions: %lu\nresets: %lu\nforks: %lu\nloop_runs: %lu\nrunners: %lu\nrepeats: 0\n"
      "audits: %lu\nexecutor: %s\nfallback: %s\nsnapshot: %s\nshared_input: %d\nmap_size: %zu\n"
      "mode: %s\nmode_switches: %lu\nheap_tier: %s\ntier_changes: %lu\n",
      counts->executions, counts->by[BY_RESET], counts->by[BY_FORK], counts->by[BY_LOOP],
      counts->runners, counts->audits, names[policy_executor()],
      shared->fallback[0] ? shared->fallback : "none", shared->snapshot, shared->shared_input,
      shared->map_size, mode_name(), counts->mode_switches,
      tiers[options.heap == HEAP_AUTO ? HEAP_1G + shared->tiers_up : options.heap],
      counts->tier_changes);
  text_add(&text, "ignored_errors: %lu\n", counts->ignored_errors);
  if (process.fills) text_add(&text, "suspects: %lu\n", counts->suspects);
  if (process.branches)
    text_add(&text, "branches: %lu\nbranches_unpatched: %lu\n", process.branches,
             process.branches_unpatched);
  add_times(&text);
  if (ration_usual_limit()) text_add(&text, "slow_after_us: %lu\n", ration_usual_limit() / 1000);
  add_causes(&text);
  if (observer) observer->add_stats(&text);
  SYS(pwrite64, file, buffer, text.length, 0);
  if (text.length < shared->stats_size) SYS(ftruncate, file, text.length);
  shared->stats_size = text.length;
}
