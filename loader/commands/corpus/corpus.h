/* The inputs of a corpus. The list is kept in a file, so its length costs no memory. */
#ifndef RETTOKEN_LOADER_COMMANDS_CORPUS_CORPUS_H
#define RETTOKEN_LOADER_COMMANDS_CORPUS_CORPUS_H

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

/* Starts zeroed, but for `with_hangs`. */
struct corpus {
  bool with_hangs; /* of a campaign; its queues and crashes always count */
  size_t count;
  size_t unreadable; /* files and folders; each has been named on stderr */
  char *instance;    /* of a campaign, the last to have started; or NULL */

  FILE *list;
  time_t instance_start;
  char *path;
  size_t capacity;
};

/* Takes a campaign, an instance, an input, or a folder with all below it that is not hidden. Fails
 * if the path does not exist. */
void corpus_add(struct corpus *corpus, const char *path);

/* Counts an input as unreadable, for the reason `error`, an errno value. */
void corpus_note_unreadable(struct corpus *corpus, const char *path, int error);

void corpus_rewind(struct corpus *corpus);

/* The next path, good until the next call; NULL at the end. */
const char *corpus_next(struct corpus *corpus);

#endif
