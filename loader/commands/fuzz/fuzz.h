/* `rettoken fuzz`: run a campaign of AFL++ and libFuzzer, and list the bugs that it found. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_FUZZ_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_FUZZ_H

/* `words` are those after "fuzz", up to a null pointer. */
int fuzz_command(char **words);

#endif
