/* The command that a campaign runs: the program, behind `rettoken run` if it needs that. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_COMMAND_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_COMMAND_H

#include "elf/binary.h"
#include "target/libtool.h"
#include "util/arguments.h"

struct command {
  const char *loader;           /* the user's own word for rettoken, or NULL */
  struct arguments run_options; /* each as --key=value */
  char **program;               /* with its arguments */

  /* `command_complete` sets the rest. */
  struct unwrapped target;
  struct binary binary; /* of the target */
  bool has_runtime;     /* false if another compiler's instrumentation runs in its place */
  struct arguments words;
};

/* Moves the options of `rettoken run` out of those of `rettoken fuzz`, and returns the others. */
char **command_take_options(struct command *command, char **words);

/* Takes the words after "--", which may start with a `rettoken run` of the user's own. */
void command_take_program(struct command *command, char **words);

/* Removes the first of the run options with that key, and returns its value; NULL if there is none.
 */
const char *command_remove_option(struct command *command, const char *key);

bool command_has_option(const struct command *command, const char *key);

/* Fails if the program cannot be run. The keys among the options go to RETTOKEN_OPTIONS as well. */
void command_complete(struct command *command);

#endif
