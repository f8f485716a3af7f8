#include "commands/fuzz/fuzz.h"

#include "commands/triage/triage.h"
#include "elf/binary.h"
#include "engines/afl/campaign.h"
#include "engines/afl/folders.h"
#include "engines/afl/plan.h"
#include "engines/afl/preflight.h"
#include "findings/suspects.h"
#include "options/cmdline.h"
#include "options/fuzz_syntax.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "target/target.h"
#include "util/child.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_JOBS = 512, LONGEST_DURATION = 10 * 365 * 24 * 3600 };

/* How long the closing triage gives suspects to Memcheck. */
enum { CONFIRM_SECONDS = 120 };

/* Puts `rettoken run` before a program that needs the runtime preloaded, or any of its
 * `flags`. The fuzzer records the command, and so those with it. */
static struct arguments choose_command(char **words, const struct arguments *flags) {
  struct arguments command = {0};
  const char *path = target_find(*words);
  target_require_executable(path);
  target_require_interpreter(path);
  struct binary binary = binary_read(path);
  if (run_is_command(words)) {
    if (run_has_flag(words + 2, "--confirm")) fail(STATUS_USAGE, CONFIRM_UNDER_FUZZER);
    arguments_add(&command, *words++);
    arguments_add(&command, *words++);
    for (size_t i = 0; i < flags->count; i++) arguments_add(&command, flags->items[i]);
    if (!*words) return command;
  } else if (!flags->count && (binary.other_server || binary.other_sanitizer)) {
    note("%s was built with other instrumentation, so it runs without rettoken's checks", *words);
  } else if (flags->count || !binary.links_runtime) {
    target_require_preloadable(path);
    if (!binary.units)
      note("%s was not built with rettoken-gcc, so its own code has no checks", *words);
    arguments_add(&command, own_path());
    arguments_add(&command, "run");
    for (size_t i = 0; i < flags->count; i++) arguments_add(&command, flags->items[i]);
    arguments_add(&command, "--");
  }
  do arguments_add(&command, *words++);
  while (*words);
  return command;
}

/* A campaign that is resumed keeps these, or else its server would start for real, and its files
 * would stay. */
static struct arguments choose_flags(const struct cmdline *line, const char *first_instance) {
  struct arguments flags = {0};
  bool resuming = instance_has_results(first_instance);
  const char *socket = run_take_socket(line->given[FUZZ_SOCKET]), *files = line->given[FUZZ_FILES];
  if (!socket && resuming) socket = instance_socket(first_instance);
  if (socket) arguments_add(&flags, format("--socket=%s", socket));
  if (!files && resuming && instance_discards_files(first_instance)) files = "discard";
  if (run_take_files(files)) arguments_add(&flags, "--files=discard");
  return flags;
}

static struct afl_plan make_plan(const struct cmdline *line) {
  struct afl_plan plan = {.output = line->given[FUZZ_OUTPUT],
                          .name = cmdline_text(line, FUZZ_NAME),
                          .seeds = line->given[FUZZ_SEEDS],
                          .extra = line->operands,
                          .jobs = cmdline_number(line, FUZZ_JOBS, MOST_JOBS)};
  afl_plan_check_options(&plan, line->given[FUZZ_NAME]);
  if (!plan.output || !line->program)
    fail(STATUS_USAGE, "no %s; write rettoken fuzz %s", plan.output ? "program" : "output folder",
         fuzz_syntax.usage);
  if (*plan.output == '-') plan.output = format("./%s", plan.output);
  if (plan.seeds && is_one_of(plan.seeds, "-")) plan.seeds = NULL;
  const char *mistake = environment_mistake();
  if (mistake) fail(STATUS_USAGE, "RETTOKEN_OPTIONS: %s", mistake);
  struct arguments flags = choose_flags(line, format("%s/%s", plan.output, plan.name));
  plan.command = choose_command(line->program, &flags);
  afl_plan_complete(&plan);
  return plan;
}

/* Locks the output folder against other campaigns until we exit. Returns the descriptor of its
 * DIRECTORY_RECORD. */
static int claim(const char *output) {
  const char *record = format("%s/" DIRECTORY_RECORD, output);
  int fd = folder_make(output) ? open(record, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (fd < 0) fail(STATUS_FAILED, "cannot write to %s: %s", output, strerror(errno));
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail(STATUS_FAILED, "another campaign is running in %s; stop it, or choose another -o", output);
  campaign_remove_stale_lock(output);
  return fd;
}

/* Records what AFL++ does not: where the command's relative paths start, and its libraries. */
static void record_setting(const char *output, int directory_record) {
  if (ftruncate(directory_record, 0) != 0 ||
      dprintf(directory_record, "%s", path_in(NULL, ".")) < 0)
    fail(STATUS_FAILED, "cannot write to %s: %s", output, strerror(errno));
  const char *record = format("%s/" LIBRARY_PATH_RECORD, output),
             *value = getenv("LD_LIBRARY_PATH");
  if (value && *value)
    file_write(record, format("%s\n", value));
  else
    unlink(record);
}

/* Restores the LD_LIBRARY_PATH of the last session. Otherwise a resumed campaign might go on with
 * the system's unchecked copy of a library. */
static void restore_library_path(const char *output) {
  const char *recorded = campaign_library_path(output);
  if (!recorded || getenv("LD_LIBRARY_PATH")) return;
  note("LD_LIBRARY_PATH is %s, as when the campaign last ran", recorded);
  set_variable("LD_LIBRARY_PATH", recorded);
}

/* Tries the command before it writes to the output folder, so that a command that is refused leaves
 * no new folder, and changes no record in an old one. */
static void prepare_folder(const struct afl_plan *plan, const struct instance *first) {
  int record = is_folder(plan->output) ? claim(plan->output) : -1;
  bool resuming = instance_has_results(first->folder);
  if (resuming) restore_library_path(plan->output);
  preflight(&plan->command, &plan->extra, resuming ? first->folder : plan->seeds);
  record_setting(plan->output, record < 0 ? claim(plan->output) : record);
}

static void announce(const struct afl_plan *plan, const struct campaign *campaign) {
  const char *troubles[] = {machine_core_pattern_trouble(), machine_governor_trouble()};
  for (size_t i = 0; i < LENGTH_OF(troubles); i++)
    if (troubles[i]) note("%s. Going on without changing it.", troubles[i]);
  if (plan->jobs > machine_cores())
    note("%u instances will take turns on %u core%s", plan->jobs, machine_cores(),
         plural(machine_cores()));
  bool resuming = instance_has_results(campaign->instances->folder);
  note("%s the campaign in %s with %u instance%s%s; Ctrl-C ends it and keeps all results",
       resuming ? "resuming" : "starting", plan->output, plan->jobs, plural(plan->jobs),
       campaign->duration ? format(" for %u s", campaign->duration) : "");
  if (resuming && plan->seeds)
    note("instances that resume go on from their queues, and do not read %s again", plan->seeds);
}

static const char *suspects_folder(const char *output) {
  struct options user = environment_options();
  return *user.suspects ? format("%s", user.suspects) : format("%s/" SUSPECTS_FOLDER, output);
}

static bool has_results(const struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++)
    if (instance_has_results(campaign->instances[i].folder)) return true;
  return false;
}

int fuzz_command(char **words) {
  failure_status = STATUS_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &fuzz_syntax, words)) return 0;
  struct campaign campaign = {.duration = cmdline_number(&line, FUZZ_DURATION, LONGEST_DURATION)};
  struct afl_plan plan = make_plan(&line);
  campaign.instances = checked(calloc(campaign.count = plan.jobs, sizeof *campaign.instances));
  for (unsigned i = 0; i < plan.jobs; i++) campaign.instances[i] = afl_plan_instance(&plan, i);
  campaign.suspects = suspects_folder(plan.output);

  child_init();
  prepare_folder(&plan, campaign.instances);
  afl_divide_tmpdir(&campaign);
  announce(&plan, &campaign);
  campaign_run(&campaign);
  if (campaign.stop_signal && campaign.stop_signal != SIGINT) {
    note("stopped; `rettoken triage %s` lists the bugs so far", plan.output);
    return 128 + campaign.stop_signal;
  }
  const struct arguments *messages = &campaign.messages.seen;
  if (campaign.failed && !has_results(&campaign) && messages->count)
    fail(STATUS_FAILED, "afl-fuzz did not start, and the runtime last said: %s",
         messages->items[messages->count - 1]);
  if (!has_results(&campaign))
    fail(STATUS_FAILED, campaign.failed ? "afl-fuzz did not start; `rettoken doctor` may say why"
                                        : "the campaign ended before afl-fuzz had run the seeds");
  note("%s", campaign_status(&campaign));
  int status = triage_after_campaign((char *[]){format("-j%u", plan.jobs),
                                                format("--confirm-time=%d", CONFIRM_SECONDS),
                                                (char *)plan.output, NULL});
  return campaign.failed && status != STATUS_BUGS ? STATUS_TROUBLE : status;
}
