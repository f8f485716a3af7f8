/* An *invocation* says how to run the program on one input: its command, folder and preloads. */
#ifndef RETTOKEN_LOADER_TARGET_INVOCATION_H
#define RETTOKEN_LOADER_TARGET_INVOCATION_H

#include "util/arguments.h"

#include <stdbool.h>

struct invocation {
  char **words;           /* as typed; with no @@ and no fixed file, the input is on stdin */
  const char *path;       /* absolute, of the program; never of libtool's wrapper for it */
  const char *directory;  /* absolute, to run it in */
  const char *preload;    /* for LD_PRELOAD, or NULL */
  const char *fixed_file; /* absolute, where the program expects its input; or NULL */
  const char *extension;  /* of the file that @@ stands for, or NULL */
  const char *socket;     /* whose client gives the input, or NULL */
  unsigned timeout;       /* in milliseconds */
  bool leaks;
};

/* Given `words` and maybe `directory`, finds the program, and decides what to preload. A leading
 * `rettoken run` is taken off. */
void invocation_complete(struct invocation *invocation);

bool invocation_names_input(const struct invocation *invocation);

/* The words with `input` in the place of @@. */
struct arguments invocation_words_for(const struct invocation *invocation, const char *input);

/* The words for a run by hand. Those of a server start with `rettoken run --socket`. */
struct arguments invocation_command(const struct invocation *invocation);

/* Those as they would be typed in a shell, for people to read. */
char *invocation_text(const struct invocation *invocation);
/* The same with a file on its standard input. */
char *invocation_text_reading(const struct invocation *invocation, const char *input);

#endif
