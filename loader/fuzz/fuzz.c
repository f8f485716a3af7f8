#include "fuzz/fuzz.h"

#include "afl_options.h"
#include "child.h"
#include "cmdline.h"
#include "common.h"
#include "confirm/single.h"
#include "confirm/suspects.h"
#include "environment.h"
#include "files.h"
#include "folders.h"
#include "fuzz/campaign.h"
#include "fuzz/preflight.h"
#include "image.h"
#include "machine.h"
#include "run.h"
#include "target.h"
#include "triage/triage.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* AFL++ takes names of up to 24 characters, and the secondary ones end in a number. */
enum { MOST_JOBS = 512, LONGEST_NAME = 20, LONGEST_DURATION = 10 * 365 * 24 * 3600 };

/* How long the closing triage gives suspects to Memcheck. */
enum { CONFIRM_SECONDS = 120 };

struct plan {
  const char *fuzzer, *output, *name;
  const char *seeds;      /* NULL if there are none */
  struct arguments extra; /* for afl-fuzz */
  struct arguments command;
  unsigned jobs;
  bool has_main; /* -M costs trimming, so an instance that is alone runs without it */
};

/* The value of an option that goes to afl-fuzz, "" for a flag, or NULL. */
static const char *passed(const struct plan *plan, char letter) {
  return afl_option_value(plan->extra.items, letter);
}

static void check_extra(const struct plan *plan) {
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);)
    if (!option.value) fail(STATUS_USAGE, "afl-fuzz's option -%c needs a value", option.letter);
  if (reader.words && *reader.words)
    fail(STATUS_USAGE, "'%s' belongs to no option; the program goes after --", *reader.words);
  if (passed(plan, 'M') || passed(plan, 'S'))
    fail(STATUS_USAGE, "rettoken fuzz sets -M and -S itself; use -j and --name");
  if (plan->jobs > 1 && (passed(plan, 'f') || passed(plan, 'b')))
    fail(STATUS_USAGE, "instances cannot share the file of -f or the core of -b; use -j 1");
}

/* The runtime cannot tell the file of -f from the program's other files. */
static void name_input(const struct plan *plan) {
  const char *file = passed(plan, 'f');
  if (file && !*environment_options().input && !strchr(file, '"'))
    environment_append("RETTOKEN_OPTIONS", format("input=\"%s\"", path_in(NULL, file)));
}

/* Given another build with -c, AFL++ 4.40c and later run that one in the place of the program. Only
 * a program with AFL's own fork server has none of our checks to lose. */
static void check_cmplog(const struct plan *plan) {
  const char *program = target_find(*plan->command.items);
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);) {
    if (option.letter != 'c' || is_one_of(option.value, "0|-") || file_is(option.value, program))
      continue;
    struct image image = image_read(program);
    if (!image.other_server || run_is_command((char **)plan->command.items))
      fail(STATUS_USAGE,
           "with -c %s, newer versions of AFL++ run that build in the place of the program, "
           "without rettoken's checks; leave -c out, or give that build an afl-fuzz -S instance "
           "of its own in the same output folder",
           option.value);
  }
}

static void check_name(const char *name) {
  bool good =
      strlen(name) <= LONGEST_NAME && *name != '-' && !is_one_of(name, "triage|" SUSPECTS_FOLDER);
  for (const char *at = name; *at; at++) good &= isalnum((unsigned char)*at) || strchr("_-", *at);
  if (!good)
    fail(STATUS_USAGE,
         "bad --name '%s'; use up to %d letters, digits, _ and -, and not 'triage' or "
         "'" SUSPECTS_FOLDER "'",
         name, LONGEST_NAME);
}

/* Puts `rettoken run` before a program that needs the runtime preloaded. */
static struct arguments choose_command(char **words) {
  struct arguments command = {0};
  const char *path = target_find(*words);
  target_require_executable(path);
  target_require_interpreter(path);
  struct image image = image_read(path);
  if (run_is_command(words)) {
    if (run_has_flag(words + 2, "--confirm")) fail(STATUS_USAGE, CONFIRM_UNDER_FUZZER);
  } else if (image.other_server || image.other_sanitizer) {
    note("%s was built with other instrumentation, so it runs without rettoken's checks", *words);
  } else if (!image.links_runtime) {
    target_require_preloadable(path);
    if (!image.units)
      note("%s was not built with rettoken-gcc, so its own code has no checks", *words);
    const char *loader[] = {own_path(), "run", "--"};
    for (size_t i = 0; i < LENGTH_OF(loader); i++) arguments_add(&command, loader[i]);
  }
  do arguments_add(&command, *words++);
  while (*words);
  return command;
}

static struct plan make_plan(const struct cmdline *line) {
  struct plan plan = {.output = line->given[FUZZ_OUTPUT],
                      .name = cmdline_text(line, FUZZ_NAME),
                      .seeds = line->given[FUZZ_SEEDS],
                      .extra = line->operands,
                      .jobs = cmdline_number(line, FUZZ_JOBS, MOST_JOBS)};
  plan.has_main = plan.jobs > 1 || line->given[FUZZ_NAME] || passed(&plan, 'F');
  check_extra(&plan);
  check_name(plan.name);
  if (!plan.output || !line->program)
    fail(STATUS_USAGE, "no %s; write rettoken fuzz %s", plan.output ? "program" : "output folder",
         fuzz_syntax.usage);
  if (*plan.output == '-') plan.output = format("./%s", plan.output);
  if (plan.seeds && is_one_of(plan.seeds, "-")) plan.seeds = NULL;
  const char *mistake = environment_mistake();
  if (mistake) fail(STATUS_USAGE, "RETTOKEN_OPTIONS: %s", mistake);
  name_input(&plan);
  plan.command = choose_command(line->program);
  check_cmplog(&plan);
  if (!(plan.fuzzer = target_on_path("afl-fuzz")))
    fail(STATUS_NOT_FOUND, "afl-fuzz is not on PATH; install AFL++ (Debian: afl++)");
  return plan;
}

static const char *seeds_for(const struct plan *plan, const struct instance *instance) {
  if (instance_has_results(instance->folder)) return "-";
  if (!plan->seeds)
    fail(STATUS_USAGE, "%s holds nothing to resume; name a folder of first inputs with -i",
         instance->folder);
  if (!is_folder(plan->seeds))
    fail(STATUS_USAGE, "%s is not a folder; -i takes a folder of first inputs", plan->seeds);
  /* On a new start afl-fuzz empties the instance's folder before it reads the seeds. */
  char *seeds = realpath(plan->seeds, NULL), *folder = realpath(instance->folder, NULL);
  const char *rest = seeds && folder ? after(seeds, folder) : NULL;
  if (rest && (!*rest || *rest == '/'))
    fail(STATUS_USAGE, "%s lies in the output folder; move it out", plan->seeds);
  free(seeds);
  free(folder);
  return plan->seeds;
}

static void add_pair(struct arguments *words, const char *option, const char *value) {
  arguments_add(words, option);
  arguments_add(words, value);
}

static struct instance plan_instance(const struct plan *plan, unsigned index) {
  static const char *const schedules[] = {"explore", "fast", "coe", "exploit", "rare", "lin"};
  struct instance instance = {.name = index ? format("%s-%u", plan->name, index + 1) : plan->name};
  instance.folder = format("%s/%s", plan->output, instance.name);
  instance.log = format("%s.log", instance.folder);
  struct arguments *words = &instance.words;
  arguments_add(words, plan->fuzzer);
  add_pair(words, "-i", seeds_for(plan, &instance));
  add_pair(words, "-o", plan->output);
  if (plan->has_main) add_pair(words, index ? "-S" : "-M", instance.name);
  if (index && !passed(plan, 'p'))
    add_pair(words, "-p", schedules[(index - 1) % LENGTH_OF(schedules)]);
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);) {
    if (index && option.letter == 'F') continue; /* Only a main instance takes it. */
    arguments_add(words, format("-%c", option.letter));
    if (option.valued) arguments_add(words, option.value);
  }
  arguments_add(words, "--");
  for (size_t i = 0; i < plan->command.count; i++) arguments_add(words, plan->command.items[i]);
  return instance;
}

/* Each instance writes its input under the same name there. */
static void share_tmpdir(const struct campaign *campaign) {
  const char *shared = getenv("AFL_TMPDIR");
  for (unsigned i = 0; shared && *shared && i < campaign->count; i++)
    if (!(campaign->instances[i].tmpdir = mkdtemp(format("%s/rettoken-XXXXXX", shared))))
      fail(STATUS_FAILED, "cannot write in AFL_TMPDIR, %s: %s", shared, strerror(errno));
}

/* Holds the folder until we exit. Returns the descriptor of its DIRECTORY_RECORD. */
static int claim(const char *output) {
  const char *record = format("%s/" DIRECTORY_RECORD, output);
  int fd = folder_make(output) ? open(record, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (fd < 0) fail(STATUS_FAILED, "cannot write to %s: %s", output, strerror(errno));
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail(STATUS_FAILED, "another campaign is running in %s; stop it, or choose another -o", output);
  /* An instance that is killed as it starts leaves this, and the next waits for it for ever. */
  unlink(format("%s/.affinity_lock", output));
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

/* Without it, a resumed campaign might go on with the system's unchecked copy of a library. */
static void restore_library_path(const char *output) {
  const char *recorded = campaign_library_path(output);
  if (!recorded || getenv("LD_LIBRARY_PATH")) return;
  note("LD_LIBRARY_PATH is %s, as when the campaign last ran", recorded);
  set_variable("LD_LIBRARY_PATH", recorded);
}

/* A command that is refused leaves no new folder, and changes no record in an old one. */
static void prepare_folder(const struct plan *plan, const struct instance *first) {
  int record = is_folder(plan->output) ? claim(plan->output) : -1;
  bool resuming = instance_has_results(first->folder);
  if (resuming) restore_library_path(plan->output);
  preflight(&plan->command, &plan->extra, resuming ? first->folder : plan->seeds);
  record_setting(plan->output, record < 0 ? claim(plan->output) : record);
}

static void announce(const struct plan *plan, const struct campaign *campaign) {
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
  failure_status = VERDICT_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &fuzz_syntax, words)) return 0;
  struct campaign campaign = {.duration = cmdline_number(&line, FUZZ_DURATION, LONGEST_DURATION)};
  struct plan plan = make_plan(&line);
  campaign.instances = checked(calloc(campaign.count = plan.jobs, sizeof *campaign.instances));
  for (unsigned i = 0; i < plan.jobs; i++) campaign.instances[i] = plan_instance(&plan, i);
  campaign.suspects = suspects_folder(plan.output);

  child_init();
  prepare_folder(&plan, campaign.instances);
  share_tmpdir(&campaign);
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
  int verdict = triage_after_campaign((char *[]){format("-j%u", plan.jobs),
                                                 format("--confirm-time=%d", CONFIRM_SECONDS),
                                                 (char *)plan.output, NULL});
  return campaign.failed && verdict != VERDICT_BUGS ? VERDICT_TROUBLE : verdict;
}
