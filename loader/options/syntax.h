/* The options of fuzz, triage and doctor. Parsing, --help, the manuals and, through --help, the
 * completion all read these tables. */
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

enum { FUZZ_SEEDS, FUZZ_OUTPUT, FUZZ_JOBS, FUZZ_DURATION, FUZZ_NAME, FUZZ_SOCKET, FUZZ_FILES };
enum {
  TRIAGE_JSON,
  TRIAGE_SARIF,
  TRIAGE_OUTPUT,
  TRIAGE_JOBS,
  TRIAGE_TIMEOUT,
  TRIAGE_FRAMES,
  TRIAGE_MINIMIZE,
  TRIAGE_LEAKS,
  TRIAGE_CONFIRM_TIME,
  TRIAGE_LIST,
  TRIAGE_FILE,
  TRIAGE_EXTENSION,
  TRIAGE_SOCKET,
  TRIAGE_FILES,
};
enum { DOCTOR_INPUT, DOCTOR_SOCKET };

extern const struct syntax fuzz_syntax, triage_syntax, doctor_syntax;

#endif
