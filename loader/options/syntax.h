/* The table of a command's options, which COMMAND_syntax.c fills in. Parsing, --help, the manuals
 * and, through --help, the completion all read these tables. */
#ifndef RETTOKEN_LOADER_OPTIONS_SYNTAX_H
#define RETTOKEN_LOADER_OPTIONS_SYNTAX_H

#include <stddef.h>

struct option_row {
  char letter; /* 0 if it has only a name */
  const char *name;
  const char *argument; /* NULL if it takes none */
  const char *initial;  /* NULL if there is no fixed default */
  const char *help;
};

/* What a command makes of the words before "--" that are not its options. */
enum other_words {
  WORDS_ARE_OPERANDS,
  WORDS_PASS_THROUGH, /* operands too, even those that look like one-letter options */
  WORDS_START_PROGRAM,
};

struct syntax {
  const char *command, *usage, *summary;
  enum other_words other_words;
  const struct option_row *rows;
  size_t count;
};

#endif
