/* `rettoken run`: execute a program with the runtime preloaded. */
#ifndef RETTOKEN_LOADER_COMMANDS_RUN_RUN_H
#define RETTOKEN_LOADER_COMMANDS_RUN_RUN_H

/* `words` are those after "run", up to a null pointer. Returns only after printing the help. */
int run_command(char **words);

#endif
