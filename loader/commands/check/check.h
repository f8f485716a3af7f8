/* `rettoken check`: run a corpus as a regression test. */
#ifndef RETTOKEN_LOADER_COMMANDS_CHECK_CHECK_H
#define RETTOKEN_LOADER_COMMANDS_CHECK_CHECK_H

/* `words` are those after "check", up to a null pointer. */
int check_command(char **words);

#endif
