/* `rettoken cover`: show which lines and functions a corpus reaches. */
#ifndef RETTOKEN_LOADER_COMMANDS_COVER_COVER_H
#define RETTOKEN_LOADER_COMMANDS_COVER_COVER_H

/* `words` are those after "cover", up to a null pointer. */
int cover_command(char **words);

#endif
