#include "campaign/store.h"

#include "base/campaign.h"
#include "common/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>

bool store_add_folder(struct text *path, const char *name) {
  if (campaign.instance[0]) text_add(path, "%s/../%s", campaign.instance, name);
  return campaign.instance[0];
}

static int hash_file(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct stat file;
  if (SYS(stat, module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe", &file) != 0) return 0;
  uint64_t *hash = data;
  *hash = hash_add(*hash, &file.st_mtim, sizeof file.st_mtim);
  *hash = hash_add(*hash, &file.st_size, sizeof file.st_size);
  return 0;
}

uint64_t store_build_hash(void) {
  uint64_t hash = HASH_START;
  dl_iterate_phdr(hash_file, &hash);
  return hash;
}

static const char *join(char path[static PATH_MAX], const char *folder, const char *name) {
  struct text text = text_on(path, PATH_MAX);
  text_add(&text, "%s/%s", folder, name);
  return path;
}

long store_save(const char *folder, const char *name, struct range contents) {
  char draft[PATH_MAX], path[PATH_MAX];
  struct text text = text_on(draft, sizeof draft);
  text_add(&text, "%s/.draft-%ld-%s", folder, SYS(getpid, 0), name);
  SYS(mkdir, folder, 0777);
  long fd = SYS(open, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) return fd;
  bool whole = sys_write_all((int)fd, (const void *)contents.start, contents.end - contents.start);
  SYS(close, fd);
  long error = whole ? SYS(rename, draft, join(path, folder, name)) : -ENOSPC;
  if (error) SYS(unlink, draft);
  return error;
}

bool store_has(const char *folder, const char *name) {
  char path[PATH_MAX];
  return SYS(access, join(path, folder, name), F_OK) == 0;
}

size_t store_count_files(const char *folder) {
  long fd = SYS(open, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return 0;
  _Alignas(struct dirent64) char entries[4096];
  size_t count = 0;
  for (long size; (size = SYS(getdents64, fd, entries, sizeof entries)) > 0;)
    for (long at = 0; at < size; at += ((const struct dirent64 *)(entries + at))->d_reclen) count++;
  SYS(close, fd);
  return count - lesser(count, 2); /* . and .. */
}
