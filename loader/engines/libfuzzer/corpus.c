#include "engines/libfuzzer/corpus.h"

#include "util/files.h"
#include "util/hash.h"
#include "util/util.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 16 };

/* The size of a regular file, and otherwise 0. */
static size_t size_of(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

/* The copy is named after its contents, so that no session adds it twice. It is written elsewhere
 * first, since libFuzzer may read the folder at any time. */
static void add_file(struct corpus *corpus, const char *path) {
  uint64_t hash = HASH_START;
  if (!file_hash(path, &hash) || tally_add(&corpus->contents, hash) > 1) return;
  char *copy = format("%s/%016" PRIx64, corpus->folder, hash);
  char *draft = format("%s/../.draft", corpus->folder);
  if (access(copy, F_OK) != 0 && file_copy(path, draft) == 0 && rename(draft, copy) == 0)
    corpus->has_grown = true;
  free(draft);
  free(copy);
}

struct walk {
  struct corpus *corpus;
  unsigned depth;
};

static void add_entry(const char *path, void *context) {
  const struct walk *walk = context;
  if (size_of(path)) add_file(walk->corpus, path);
  if (!is_folder(path) || walk->depth == DEEPEST_FOLDER) return;
  /* An output folder may lie among the seeds, and a queue has hidden folders that are no inputs. */
  if (file_is(path, walk->corpus->campaign) && walk->depth) return;
  if (*basename(path) == '.' && walk->depth) return;
  struct walk inside = {walk->corpus, walk->depth + 1};
  folder_each(path, "*", add_entry, &inside);
  folder_each(path, ".[!.]*", add_entry, &inside);
}

void corpus_add_folder(struct corpus *corpus, const char *folder) {
  add_entry(folder, &(struct walk){corpus, 0});
}

/* A file that is still empty has only just been made, and gets another look. */
static void gather_file(const char *path, void *context) {
  struct corpus *corpus = context;
  uint64_t name = hash_text(HASH_START, path);
  if (tally_has(&corpus->paths, name) || !size_of(path)) return;
  tally_add(&corpus->paths, name);
  add_file(corpus, path);
}

static void gather_instance(const char *instance, void *context) {
  struct corpus *corpus = context;
  char *queue = format("%s/queue", instance);
  if (!file_is(queue, corpus->folder)) folder_each(queue, "*", gather_file, corpus);
  free(queue);
}

void corpus_gather(struct corpus *corpus) {
  /* libFuzzer reads the folder again only if its time has changed, in whole seconds. So it may have
   * missed the last files of the last gathering. */
  if (corpus->has_grown) utimensat(AT_FDCWD, corpus->folder, NULL, 0);
  corpus->has_grown = false;
  folder_each(corpus->campaign, "*", gather_instance, corpus);
}

static bool start_alike(const char *path, const char *other_path, size_t length) {
  FILE *file = fopen(path, "re"), *other = fopen(other_path, "re");
  bool alike = file && other;
  while (alike && length--) alike = getc_unlocked(file) == getc_unlocked(other);
  if (file) fclose(file);
  if (other) fclose(other);
  return alike;
}

struct removal {
  const char *artifact;
  size_t size, longest;
  bool done;
};

static void remove_if_same(const char *path, void *context) {
  struct removal *removal = context;
  size_t size = size_of(path);
  if (size > removal->longest) size = removal->longest;
  if (size && size == removal->size && start_alike(path, removal->artifact, size))
    removal->done |= unlink(path) == 0;
}

bool corpus_remove(const struct corpus *corpus, const char *artifact, size_t longest) {
  struct removal removal = {artifact, size_of(artifact), longest, false};
  folder_each(corpus->folder, "*", remove_if_same, &removal);
  return removal.done;
}
