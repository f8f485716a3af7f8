#include "commands/corpus/corpus.h"

#include "engines/afl/folders.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NAMED = 20 };

/* A folder that is being listed. A link may lead back to one of them. */
struct walk {
  struct corpus *corpus;
  const struct walk *above;
  dev_t device;
  ino_t inode;
  bool in_campaign;
};

void corpus_note_unreadable(struct corpus *corpus, const char *path, int error) {
  progress_clear();
  if (++corpus->unreadable <= MOST_NAMED)
    note("cannot read %s: %s", path, error == ESPIPE ? "not a regular file" : strerror(error));
  if (corpus->unreadable == MOST_NAMED + 1) note("further unreadable inputs are only counted");
}

static void add_file(struct corpus *corpus, const char *path) {
  if (!corpus->list) corpus->list = checked(fdopen(scratch_file(), "w+"));
  fprintf(corpus->list, "%s%c", path, 0);
  corpus->count++;
}

/* A corpus may well have a folder named crashes or queue, so those alone prove nothing. */
static bool is_instance(const char *path) {
  return folder_is_instance(path) && instance_start_time(path);
}

static void consider_instance(struct corpus *corpus, const char *instance) {
  time_t start = instance_start_time(instance);
  if (corpus->instance && start <= corpus->instance_start) return;
  corpus->instance = format("%s", instance);
  corpus->instance_start = start;
}

static void add_entry(const char *path, void *context);

static void add_findings(const char *folder, void *walk) {
  if (((struct walk *)walk)->corpus->with_hangs || !after(strrchr(folder, '/'), "/hangs"))
    add_entry(folder, walk);
}

static void add_instance(const char *instance, void *context) {
  struct walk walk = *(struct walk *)context;
  if (!is_instance(instance)) return;
  walk.in_campaign = true;
  consider_instance(walk.corpus, instance);
  folder_each(instance, "queue", add_entry, &walk);
  instance_each_folder_of_findings(instance, add_findings, &walk);
}

static void count_instance(const char *path, void *count) { *(size_t *)count += is_instance(path); }

static void add_folder(const char *path, const struct stat *status, const struct walk *above) {
  for (const struct walk *outer = above; outer->above; outer = outer->above)
    if (outer->device == status->st_dev && outer->inode == status->st_ino) return;
  struct walk walk = {above->corpus, above, status->st_dev, status->st_ino, above->in_campaign};
  size_t instances = 0;
  /* Only a folder that the user named is taken for a campaign, whose other files are no inputs. */
  if (!above->above) folder_each(path, "*", count_instance, &instances);
  if (instances)
    folder_each(path, "*", add_instance, &walk);
  else if (is_instance(path))
    add_instance(path, &walk);
  else if (!folder_each(path, "*", add_entry, &walk) && errno)
    corpus_note_unreadable(walk.corpus, path, errno);
}

static void add_entry(const char *path, void *context) {
  const struct walk *walk = context;
  struct stat status;
  if (stat(path, &status) != 0)
    corpus_note_unreadable(walk->corpus, path, errno);
  else if (S_ISDIR(status.st_mode))
    add_folder(path, &status, walk);
  else if (!S_ISREG(status.st_mode))
    corpus_note_unreadable(walk->corpus, path, ESPIPE);
  else if (!walk->in_campaign || !is_afl_readme(path))
    add_file(walk->corpus, path);
}

void corpus_add(struct corpus *corpus, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) fail(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
  char *name = format("%s", path), *copy = format("%s", path);
  for (size_t end = strlen(name); end > 1 && name[end - 1] == '/';) name[--end] = 0;
  /* A queue, or one of its files, still tells the campaign's command. */
  char *above = format("%s/..", S_ISDIR(status.st_mode) ? path : dirname(copy));
  bool in_campaign = is_instance(above);
  if (in_campaign && !corpus->instance) consider_instance(corpus, above);
  add_entry(name, &(struct walk){.corpus = corpus, .in_campaign = in_campaign});
  free(above);
  free(copy);
  free(name);
}

void corpus_rewind(struct corpus *corpus) {
  if (corpus->list && (ferror(corpus->list) || fseek(corpus->list, 0, SEEK_SET) != 0))
    fail(STATUS_FAILED, "cannot write the list of inputs: %s; set TMPDIR", strerror(errno));
}

const char *corpus_next(struct corpus *corpus) {
  bool found = corpus->list && getdelim(&corpus->path, &corpus->capacity, 0, corpus->list) > 0;
  return found ? corpus->path : NULL;
}
