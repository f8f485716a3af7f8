/* A verdict's file has a line "STAMP LIMIT", and then the transcript's excerpt. STAMP covers the
 * excerpt and the state of its modules' files. LIMIT is 0 unless the run hung. */
#include "replay/verdict_cache.h"

#include "replay/memcheck.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/util.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct verdicts verdicts_open(const char *results, const struct recipe *recipe) {
  const char *parts[] = {PACKAGE_VERSION,           recipe->path,        recipe->directory,
                         recipe->preload,           recipe->fixed_file,  recipe->extension,
                         getenv("LD_LIBRARY_PATH"), getenv("LD_PRELOAD")};
  uint64_t hash = HASH_START;
  file_hash(recipe->path, &hash);
  for (size_t i = 0; i < LENGTH_OF(parts); i++) hash = hash_text(hash, parts[i] ?: "");
  for (char **word = recipe->words + 1; *word; word++) hash = hash_text(hash, *word);
  const char *folder = results ? format("%s/verdicts", results) : NULL;
  if (folder && !folder_make(folder)) {
    note("cannot keep Memcheck's verdicts in %s: %s", folder, strerror(errno));
    folder = NULL;
  }
  return (struct verdicts){folder, hash, memcheck_limit(recipe->timeout)};
}

static char *path_of(const struct verdicts *verdicts, uint64_t content) {
  return format("%s/%016" PRIx64 "-%016" PRIx64, verdicts->folder, verdicts->command, content);
}

static uint64_t stamp_of(const struct transcript *transcript) {
  uint64_t hash = hash_text(HASH_START, transcript->excerpt);
  for (size_t i = 0; i < transcript->module_count; i++) {
    struct stat file = {0};
    stat(transcript->modules[i].path, &file);
    hash = hash_add(hash_number(hash, file.st_size), &file.st_mtim, sizeof file.st_mtim);
  }
  return hash;
}

void verdicts_keep(const struct verdicts *verdicts, uint64_t content,
                   const struct transcript *transcript, bool hung) {
  if (!verdicts->folder) return;
  char *path = path_of(verdicts, content), *draft = format("%s.%d", path, getpid());
  FILE *file = file_create_stream(draft);
  fprintf(file, "%016" PRIx64 " %" PRIu64 "\n%s", stamp_of(transcript), hung ? verdicts->limit : 0,
          transcript->excerpt);
  file_close_stream(file, draft);
  if (rename(draft, path) != 0) unlink(draft);
  free(draft);
  free(path);
}

bool verdicts_find(const struct verdicts *verdicts, uint64_t content, struct transcript *transcript,
                   bool *hung) {
  char *path = verdicts->folder ? path_of(verdicts, content) : NULL;
  char *text = path ? file_head(path, LONGEST_TRANSCRIPT) : NULL, *rest;
  free(path);
  if (!text) return false;
  uint64_t stamp = strtoull(text, &rest, 16), limit = strtoull(rest, &rest, 10);
  *transcript = transcript_read(rest);
  *hung = limit;
  free(text);
  if (stamp == stamp_of(transcript) && (!limit || limit >= verdicts->limit)) return true;
  transcript_free(transcript);
  return false;
}
