#include "engines/afl/preflight.h"

#include "elf/binary.h"
#include "engines/afl/folders.h"
#include "engines/afl/options.h"
#include "engines/afl/recover.h"
#include "replay/smoke_test.h"
#include "target/allocator.h"
#include "target/blind_library.h"
#include "target/environment.h"
#include "target/plan.h"
#include "target/run_options.h"
#include "target/variants.h"
#include "util/child.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SAMPLES = 8, DEEPEST_FOLDER = 16, TIMEOUT_MS = 5000 };

struct samples {
  struct arguments paths;
  unsigned depth;
  const char *unreadable; /* the first such file or folder, or NULL */
};

/* afl-fuzz takes seeds from subfolders too, and passes over empty files. */
static void add_samples(const char *path, void *context) {
  struct samples *samples = context;
  struct stat status;
  if (samples->paths.count == MOST_SAMPLES || stat(path, &status) != 0) return;
  if (access(path, S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK) != 0) {
    samples->unreadable = samples->unreadable ?: format("%s", path);
    return;
  }
  if (S_ISREG(status.st_mode) && status.st_size) arguments_add(&samples->paths, format("%s", path));
  if (!S_ISDIR(status.st_mode) || samples->depth == DEEPEST_FOLDER) return;
  samples->depth++;
  folder_each(path, "*", add_samples, samples);
  folder_each(path, ".[!.]*", add_samples, samples);
  samples->depth--;
}

static struct arguments find_samples(const char *inputs) {
  struct samples samples = {0};
  if (instance_has_results(inputs)) {
    add_samples(format("%s/_resume", inputs), &samples);
    folder_each(format("%s/queue", inputs), "*", add_samples, &samples);
  }
  if (!samples.paths.count) add_samples(inputs, &samples);
  if (!samples.paths.count && samples.unreadable)
    fail(STATUS_FAILED, "%s holds no input, since %s is unreadable; check its permissions", inputs,
         samples.unreadable);
  if (!samples.paths.count)
    fail(STATUS_FAILED, "%s holds no input; put at least one readable file that is not empty there",
         inputs);
  return samples.paths;
}

/* Whether inputs may reach the program in a way that a replay does not have. */
static bool has_other_channel(const struct invocation *invocation) {
  return getenv("AFL_CUSTOM_MUTATOR_LIBRARY") || getenv("AFL_PYTHON_MODULE") ||
         (binary_read(invocation->path).shared_input && environment_options().shared_input);
}

static void warn_of_allocator(const struct arguments *command,
                              const struct invocation *invocation) {
  const char *preload = engine_preload() ?: getenv("LD_PRELOAD");
  if (run_is_command((char **)command->items))
    preload = run_preload_list(preload);
  else if (!binary_read(invocation->path).links_runtime)
    return;
  const char *trouble = allocator_trouble(invocation->path, preload);
  if (trouble) note("warning: %s", trouble);
}

/* A mistake in --library or --variant would otherwise show only as a fork server that fails. */
static void check_coverage(const struct arguments *command, const char *program) {
  if (run_is_command((char **)command->items)) {
    variants_check(program);
    plan_announce(program);
    unsetenv(PLAN_VARIABLE);
  }
  const char *trouble = plan_has_libraries() ? NULL : blind_library_trouble(program);
  if (trouble) note("%s", trouble);
}

static void try_command(const struct arguments *command, const struct arguments *extra,
                        const char *inputs) {
  struct arguments samples = find_samples(inputs);
  struct invocation invocation = {.words = (char **)command->items,
                                  .fixed_file = afl_option_value(extra->items, 'f'),
                                  .extension = afl_option_value(extra->items, 'e'),
                                  .timeout = TIMEOUT_MS};
  /* The program gets the environment that afl-fuzz would give it. */
  invocation_set_variables(getenv("AFL_TARGET_ENV"));
  if (!getenv("LD_BIND_LAZY")) set_variable("LD_BIND_NOW", "1");
  invocation_complete(&invocation);
  warn_of_allocator(command, &invocation);
  check_coverage(command, invocation.path);
  /* A replay puts a new file in the place of that of -f, which will not do for a device or link. */
  struct stat file;
  if (invocation.fixed_file && lstat(invocation.fixed_file, &file) == 0 &&
      (!S_ISREG(file.st_mode) || afl_option_value(extra->items, 'N')))
    return;

  struct smoke_test smoke = {.invocation = &invocation};
  for (size_t i = 0; i < samples.count && !smoke_test_passed(&smoke) && !smoke.hung; i++)
    smoke_test_try(&smoke, samples.items[i]);
  const char *complaint = smoke_test_complaint(&smoke);
  if (!complaint) return;
  if (smoke.unloaded || !has_other_channel(&invocation)) fail(STATUS_FAILED, "%s", complaint);
  note("warning: triage cannot replay this campaign's crashes, since outside afl-fuzz %s",
       complaint);
}

/* The trial has a process of its own, since setting up an invocation changes the environment. */
void preflight(const struct afl_plan *plan, const char *inputs, const char *keys) {
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    environment_append("RETTOKEN_OPTIONS", keys);
    try_command(&plan->command, &plan->extra, inputs);
    exit(0);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    fail(STATUS_FAILED, "cannot try the program: %s", strerror(errno));
  if (WIFSIGNALED(status))
    fail(STATUS_FAILED, "the trial of the program was ended by %s", child_describe(status));
  if (status) exit(WEXITSTATUS(status));
}
