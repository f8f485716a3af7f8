/* A verdict's file has a line "STAMP LIMIT", and then the excerpt of Memcheck's output. STAMP is a
 * hash of the excerpt, and of the sizes and times of its modules' files. LIMIT is the time limit if
 * the run hung, and otherwise 0. */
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

struct verdict_cache verdict_cache_open(const char *results, const struct invocation *invocation) {
  const char *parts[] = {PACKAGE_VERSION,           invocation->path,       invocation->directory,
                         invocation->preload,       invocation->fixed_file, invocation->extension,
                         getenv("LD_LIBRARY_PATH"), getenv("LD_PRELOAD")};
  uint64_t hash = HASH_START;
  file_hash(invocation->path, &hash);
  for (size_t i = 0; i < LENGTH_OF(parts); i++) hash = hash_text(hash, parts[i] ?: "");
  for (char **word = invocation->words + 1; *word; word++) hash = hash_text(hash, *word);
  const char *folder = results ? format("%s/verdicts", results) : NULL;
  if (folder && !folder_make(folder)) {
    note("cannot keep Memcheck's verdicts in %s: %s", folder, strerror(errno));
    folder = NULL;
  }
  return (struct verdict_cache){folder, hash, memcheck_limit(invocation->timeout)};
}

static char *path_of(const struct verdict_cache *cache, uint64_t content) {
  return format("%s/%016" PRIx64 "-%016" PRIx64, cache->folder, cache->command, content);
}

static uint64_t stamp_of(const struct memcheck_output *output) {
  uint64_t hash = hash_text(HASH_START, output->excerpt);
  for (size_t i = 0; i < output->module_count; i++) {
    struct stat file = {0};
    stat(output->modules[i].path, &file);
    hash = hash_add(hash_number(hash, file.st_size), &file.st_mtim, sizeof file.st_mtim);
  }
  return hash;
}

void verdict_cache_keep(const struct verdict_cache *cache, uint64_t content,
                        const struct memcheck_output *output, bool hung) {
  if (!cache->folder) return;
  char *path = path_of(cache, content), *draft = format("%s.%d", path, getpid());
  FILE *file = file_create_stream(draft);
  fprintf(file, "%016" PRIx64 " %" PRIu64 "\n%s", stamp_of(output), hung ? cache->limit : 0,
          output->excerpt);
  file_close_stream(file, draft);
  if (rename(draft, path) != 0) unlink(draft);
  free(draft);
  free(path);
}

bool verdict_cache_find(const struct verdict_cache *cache, uint64_t content,
                        struct memcheck_output *output, bool *hung) {
  char *path = cache->folder ? path_of(cache, content) : NULL;
  char *text = path ? file_head(path, LONGEST_MEMCHECK_OUTPUT) : NULL, *rest;
  free(path);
  if (!text) return false;
  uint64_t stamp = strtoull(text, &rest, 16), limit = strtoull(rest, &rest, 10);
  *output = memcheck_output_read(rest);
  *hung = limit;
  free(text);
  if (stamp == stamp_of(output) && (!limit || limit >= cache->limit)) return true;
  memcheck_output_free(output);
  return false;
}
