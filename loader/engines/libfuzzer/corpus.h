/* The folder of inputs that a campaign's instances of libFuzzer share. They add to it, and read
 * once a second what others have added. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_CORPUS_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_CORPUS_H

#include "engines/libfuzzer/tally.h"

#include <stdbool.h>

/* Starts zeroed, but for the two folders. */
struct corpus {
  const char *folder, *campaign;
  struct tally paths;    /* of the files that were looked at */
  struct tally contents; /* of those that were copied */
  bool has_grown;        /* by the last gathering */
};

/* Copies the inputs of a folder, and of those within it. */
void corpus_add_folder(struct corpus *corpus, const char *folder);

/* Copies what is new in the queue of each other instance in the campaign's folder. */
void corpus_gather(struct corpus *corpus);

/* Removes the inputs that libFuzzer would run as the file `artifact`, given that it cuts them to
 * `longest` bytes. Returns whether there were any. */
bool corpus_remove(const struct corpus *corpus, const char *artifact, size_t longest);

#endif
