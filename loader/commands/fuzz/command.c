#include "commands/fuzz/command.h"

#include "target/run_options.h"
#include "target/target.h"
#include "util/util.h"

#include <string.h>

static void take_option(struct command *command, char ***words) {
  const char *option = run_next_option(words);
  if (is_one_of(option, "--confirm")) fail(STATUS_USAGE, CONFIRM_UNDER_FUZZER);
  arguments_add(&command->run_options, option);
}

/* These have a row in the table of `rettoken fuzz`, which says what they mean there. */
static bool is_own_option(const char *word) {
  return is_one_of(format("%.*s", (int)strcspn(word, "="), word), "--engine|--socket|--files");
}

char **command_take_options(struct command *command, char **words) {
  struct arguments others = {0};
  arguments_add(&others, "fuzz"); /* so that the list is never a null pointer */
  while (*words && !is_one_of(*words, "--")) {
    if (run_knows_option(*words) && !is_own_option(*words))
      take_option(command, &words);
    else
      arguments_add(&others, *words++);
  }
  while (*words) arguments_add(&others, *words++);
  return (char **)others.items + 1;
}

void command_take_program(struct command *command, char **words) {
  if (run_is_command(words)) {
    command->loader = *words;
    target_require_executable(target_find(*words));
    for (words += 2; *words && **words == '-' && !is_one_of(*words, "--");)
      take_option(command, &words);
    if (*words && **words == '-') words++;
    if (!*words) fail(STATUS_USAGE, "no program to run; write it after `rettoken run --`");
  }
  command->program = words;
}

static const char *value_for(const char *option, const char *key) {
  const char *rest = after(option + strlen("--"), key);
  return rest ? after(rest, "=") : NULL;
}

const char *command_remove_option(struct command *command, const char *key) {
  struct arguments *options = &command->run_options;
  for (size_t i = 0; i < options->count; i++) {
    const char *value = value_for(options->items[i], key);
    if (!value) continue;
    memmove((void *)&options->items[i], (const void *)&options->items[i + 1],
            (options->count-- - i) * sizeof *options->items);
    return value;
  }
  return NULL;
}

bool command_has_option(const struct command *command, const char *key) {
  for (size_t i = 0; i < command->run_options.count; i++)
    if (value_for(command->run_options.items[i], key)) return true;
  return false;
}

/* The fuzzer records the command, and so these options with it. A wrapper of libtool's stays in the
 * command too: the loader sees through it as the fork server starts. Its library path would
 * otherwise apply to the fuzzer itself, which may link the very library under test. */
static void add_loader(struct command *command) {
  target_require_preloadable(command->target.program);
  if (!command->binary.units && !command->loader)
    note("%s was not built with rettoken-gcc, so its own code has no checks", *command->program);
  arguments_add(&command->words, command->loader ?: own_path());
  arguments_add(&command->words, "run");
  for (size_t i = 0; i < command->run_options.count; i++)
    arguments_add(&command->words, command->run_options.items[i]);
  arguments_add(&command->words, "--");
}

void command_complete(struct command *command) {
  for (size_t i = 0; i < command->run_options.count; i++)
    run_take_key(command->run_options.items[i]);
  const char *name = *command->program, *path = target_find(name);
  target_require_executable(path);
  target_require_interpreter(path);
  const struct unwrapped *target = &command->target;
  command->target = libtool_unwrap(path);
  const struct binary *binary = &command->binary;
  command->binary = binary_read(target->program);
  bool asked = command->loader || command->run_options.count;
  command->has_runtime = asked || !(binary->other_server || binary->other_sanitizer);
  if (!command->has_runtime) {
    note("%s was built with other instrumentation, so it runs without rettoken's checks", name);
    if (target->wrapper) name = libtool_enter(path);
  } else if (asked || target->wrapper || !binary->links_runtime) {
    add_loader(command);
  }
  arguments_add(&command->words, name);
  for (char **word = command->program + 1; *word; word++) arguments_add(&command->words, *word);
}
